#include "links/scripts.hpp"

#include "links/records.hpp"

namespace packmule {

namespace {

constexpr std::string_view met_record = "scripts";

Error passed_over(const Link& parent, const Script& script, const std::string& advice) {
  constexpr size_t most_shown = 60;
  return {Remedy::person,
          fmt::format("SQL from {} was passed over: {}", parent.peer.text(),
                      script.sql.substr(0, std::min(most_shown, script.sql.find('\n')))),
          advice};
}

/// Returns false if it is an offender.
bool try_script(Transaction& transaction, const Script& script, const std::string& name, Offenders& found) {
  try {
    if (!transaction.run_script(script.sql) || !script.may_have_run) return true;
    found.add(name, {.is_trespass = true});
  } catch (const Error& error) {
    if (error.remedy() != Remedy::hold_link) throw;
    found.add(name, {.reason = error.about("the SQL that was passed through fails").what(),
                     .advice = "Mend the cause here",
                     .is_script = true});
  }
  return false;
}

}  // namespace

std::vector<Error> run_scripts(Transaction& transaction, const Link& parent,
                               const std::vector<Script>& scripts, const Offenders& left_out,
                               Offenders& found) {
  constexpr ptrdiff_t most_remembered = 10'000;
  std::vector<Error> warnings;
  if (scripts.empty()) return warnings;
  auto met = read_record<std::vector<Token>>(transaction, met_record);
  for (const Script& script : scripts) {
    if (std::ranges::contains(met, script.id)) continue;
    met.push_back(script.id);
    const auto name = "script " + to_bytes(script.id);
    if (!parent.allows_sql) {
      warnings.push_back(passed_over(
          parent, script,
          fmt::format("To allow it from now on: packmule link {} --allow-sql", parent.peer.text())));
    } else if (!left_out.all().contains(name)) {
      if (!try_script(transaction, script, name, found)) return {};
    } else if (left_out.all().at(name).is_trespass) {
      warnings.push_back(
          passed_over(parent, script,
                      "It writes replicated rows, and may have done so before this site was restored. Those "
                      "have come back from the parent.\nIf it does anything else, pass that through again."));
    } else {
      warnings.push_back(passed_over(parent, script, "It failed, and none of it was kept."));
    }
  }
  met.erase(met.begin(), met.end() - std::min(std::ssize(met), most_remembered));
  transaction.put_record(met_record, to_bytes(met));
  return warnings;
}

}  // namespace packmule
