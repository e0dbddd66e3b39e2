#include "links/binding.hpp"

#include <algorithm>
#include <utility>

namespace packmule {
namespace {

/// A table that left the link and came back may have other ids at the parent.
bool is_same_numbering(const Binding& binding, const Table& later) { return binding.theirs.id == later.id; }

}  // namespace

std::optional<ColumnIndex> Binding::unbound(const Table& ours, std::string_view name) const {
  const auto column = ours.find(name);
  const bool is_free =
      column && !ours.columns[*column].generated && !std::ranges::contains(own_ids, ours.columns[*column].id);
  return is_free ? column : std::nullopt;
}

std::optional<ColumnIndex> Binding::own_column(const Table& ours, ColumnId their_id) const {
  const auto place = theirs.find(their_id);
  return place && *place < own_ids.size() ? ours.find(own_ids[*place]) : std::nullopt;
}

Table Binding::in_own_names(Table later, const Table& ours) const {
  if (!is_same_numbering(*this, later)) return later;
  const Table as_sent = later;
  const auto own_name = [&](const std::string& name) {
    const auto place = as_sent.find(name);
    const auto own = place ? own_column(ours, as_sent.columns[*place].id) : std::nullopt;
    return own ? ours.columns[*own].name : name;
  };
  for (Column& column : later.columns) {
    column.name = own_name(column.name);
    column.rule.clock = own_name(column.rule.clock);
  }
  return later;
}

Provided Binding::changes_for(const Table& later, const Table& ours) const {
  Provided provided{.table = table, .was_withdrawn = static_cast<bool>(withdrawn)};
  for (const Column& column : theirs.columns) {
    const auto now = is_same_numbering(*this, later) ? later.find(column.id) : later.find(column.name);
    const auto own = column.generated ? ours.find(column.name) : own_column(ours, column.id);
    if (!own) continue;
    const std::string& own_name = ours.columns[*own].name;
    if (!now) provided.dropped.push_back(own_name);
    if (now && later.columns[*now].name != column.name && later.columns[*now].name != own_name)
      provided.renamed.emplace_back(own_name, later.columns[*now].name);
  }
  // By way of spare names, since columns may trade theirs.
  for (size_t i = 0, count = provided.renamed.size(); i < count; ++i) {
    const auto spare = "packmule_renamed_" + std::to_string(i);
    provided.renamed.emplace_back(spare, std::exchange(provided.renamed[i].second, spare));
  }
  return provided;
}

Binding bind_table(const Table& theirs, const Table& ours) {
  Binding binding{theirs, ours.id};
  for (size_t i = 0; i < theirs.stored_width(); ++i) {
    const auto namesake = binding.unbound(ours, theirs.columns[i].name);
    binding.own_ids.push_back(namesake ? ours.columns[*namesake].id : ColumnId());
  }
  return binding;
}

Binding bind_again(const Binding& earlier, const Table& ours_before, const Table& theirs, const Table& ours) {
  Binding binding = bind_table(theirs, ours);
  if (!is_same_numbering(earlier, theirs)) return binding;
  for (size_t i = 0; i < binding.own_ids.size(); ++i) {
    const auto own = earlier.own_column(ours, theirs.columns[i].id);
    // Values come only for a column that is new to the link, and would overwrite any that we had written.
    const bool comes_filled = earlier.withdrawn || (!earlier.theirs.find(theirs.columns[i].id) &&
                                                    !ours_before.find(binding.own_ids[i]));
    if (own || !comes_filled) binding.own_ids[i] = own ? ours.columns[*own].id : ColumnId();
  }
  binding.brought = earlier.brought;
  std::ranges::copy_if(binding.own_ids, std::back_inserter(binding.brought),
                       [&](ColumnId id) { return ours.find(id) && !ours_before.find(id); });
  binding.written_since = earlier.written_since;
  binding.once_bound = earlier.once_bound;
  for (size_t i = 0; i < earlier.own_ids.size(); ++i) {
    if (!theirs.find(earlier.theirs.columns[i].id)) binding.once_bound.push_back(earlier.own_ids[i]);
  }
  std::erase_if(binding.once_bound, [&](ColumnId id) { return !ours.find(id); });
  return binding;
}

}  // namespace packmule
