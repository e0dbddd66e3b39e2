#include "links/footing.hpp"

#include "links/records.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

constexpr std::string_view footing_record = "footing";

}  // namespace

std::optional<Footing> Footing::read(Ledger& ledger) {
  return read_record<std::optional<Footing>>(ledger, footing_record);
}

void Footing::write(Transaction& transaction, const std::optional<Footing>& footing) {
  transaction.put_record(footing_record, to_bytes(footing));
}

void Footing::meet(const Bindings& bindings, const Table& theirs) {
  for (const auto& [id, binding] : bindings) {
    const bool is_namesake = same_name(binding.theirs.name, theirs.name);
    if (is_namesake != (id == theirs.id) && !binding.withdrawn) is_renumbered = true;
    for (size_t i = 0; is_namesake && i < theirs.stored_width(); ++i) {
      const Column& column = theirs.columns[i];
      if (!(id == theirs.id ? binding.theirs.find(column.id) : binding.theirs.find(column.name)))
        fresh.push_back({theirs.id, column.id});
    }
  }
}

bool Footing::is_fresh(TableId table, ColumnId column) const {
  return std::ranges::any_of(
      fresh, [&](const FreshColumn& each) { return each.table == table && each.column == column; });
}

}  // namespace packmule
