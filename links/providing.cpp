#include "links/providing.hpp"

#include "links/records.hpp"
#include "model/text.hpp"

namespace packmule {

Providing::Providing(Transaction& transaction, const Catalog& catalog, const Provision& provision)
    : transaction_(transaction),
      catalog_(catalog),
      provision_(provision),
      bindings_(provided_tables(transaction)),
      mappings_(mappings_of(bindings_, catalog, {})) {}

std::optional<Binding> Providing::take_binding(const Table& theirs) {
  const auto is_it = [&](const Binding& binding) { return same_name(binding.theirs.name, theirs.name); };
  if (const auto found = std::ranges::find_if(displaced_, is_it); found != displaced_.end()) return *found;
  const auto found = std::ranges::find_if(bindings_, [&](const auto& each) { return is_it(each.second); });
  if (found == bindings_.end()) return std::nullopt;
  mappings_.erase(found->first);
  return bindings_.extract(found).mapped();
}

const Table& Providing::provide(TableDefinition definition, bool keeps_columns) {
  const Table theirs = definition.table;
  const auto earlier = take_binding(theirs);
  if (bindings_.contains(theirs.id)) displaced_.push_back(bindings_.at(theirs.id));
  const Table before = earlier ? table(earlier->table) : Table();
  Table named = earlier ? earlier->in_own_names(theirs, before) : theirs;
  auto changes = earlier ? std::optional(earlier->changes_for(theirs, before)) : std::nullopt;
  if (changes && keeps_columns) changes->dropped.clear();
  for (size_t i = 0; earlier && transaction_.is_created(before.id) && i < named.width(); ++i) {
    const auto is_renamed = [&](const auto& each) { return each.second == theirs.columns[i].name; };
    if (std::ranges::any_of(changes->renamed, is_renamed))
      named.rename_column(static_cast<ColumnIndex>(i), theirs.columns[i].name);
  }
  definition.table = named;
  const Table ours = transaction_.provide(definition, changes, provision_);
  Binding& binding = bindings_[theirs.id] =
      earlier ? bind_again(*earlier, before, theirs, ours) : bind_table(theirs, ours);
  // Values that a parent has lost with their column go back up once it has that again. Sums would add up.
  std::erase_if(binding.once_bound, [&](ColumnId id) {
    const auto column = before.find(id);
    return keeps_columns && column && before.columns[*column].rule.resolve != Resolve::add &&
           !std::ranges::contains(earlier->once_bound, id);
  });
  mappings_[theirs.id] = mapping_of(binding, ours);
  return provided_[ours.id] = ours;
}

void Providing::withdraw_others(BatchNumber batch) {
  for (auto& [id, binding] : bindings_) {
    if (!binding.withdrawn && !provided_.contains(binding.table)) binding.withdrawn = batch;
  }
}

}  // namespace packmule
