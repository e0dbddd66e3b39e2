#include "links/scripts.hpp"

#include "links/records.hpp"

namespace packmule {

size_t run_scripts(Transaction& transaction, const Link& parent, const std::vector<Script>& scripts,
                   const Offenders& left_out, Offenders& found) {
  constexpr std::string_view met_record = "scripts";
  constexpr ptrdiff_t most_remembered = 10'000;
  if (scripts.empty()) return 0;
  auto met = read_record<std::vector<Token>>(transaction, met_record);
  size_t passed_over = 0;
  for (const auto& [id, sql] : scripts) {
    if (std::ranges::find(met, id) != met.end()) continue;
    met.push_back(id);
    const auto name = "script " + to_bytes(id);
    if (!parent.allows_sql) ++passed_over;
    if (!parent.allows_sql || left_out.all().contains(name)) continue;
    try {
      transaction.run_script(sql);
    } catch (const Error& error) {
      if (error.remedy() != Remedy::hold_link) throw;
      found.add(name, {error.about("the SQL that was passed through fails").what(), "Mend the cause here"});
      return 0;
    }
  }
  met.erase(met.begin(), met.end() - std::min(std::ssize(met), most_remembered));
  transaction.put_record(met_record, to_bytes(met));
  return passed_over;
}

}  // namespace packmule
