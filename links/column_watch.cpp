#include "links/column_watch.hpp"

#include "links/records.hpp"
#include "model/packing.hpp"

namespace packmule {
namespace {

bool is_blank(Snapshot& snapshot, const Table& table, ColumnIndex column) {
  std::string first;
  size_t count = 0;
  bool are_alike = true;
  snapshot.read_table(table, [&](const Rows& rows) {
    for (size_t i = 0; i < rows.size() && are_alike; ++i) {
      const auto value = packed(rows[i].subspan(column, 1));
      if (count++ == 0) first = value;
      are_alike = value == first;
    }
  });
  return are_alike && (count > 1 || (count == 1 && unpack(first)[0] == Value::null()));
}

}  // namespace

Binding* ColumnWatch::binding_of(TableId table) {
  const auto found = std::ranges::find(bindings_, table, [](const auto& each) { return each.second.table; });
  return found == bindings_.end() ? nullptr : &found->second;
}

void ColumnWatch::note_written(Binding& binding, ColumnId column) {
  if (std::ranges::contains(binding.written_since, column)) return;
  binding.written_since.push_back(column);
  has_learnt_ = true;
}

void ColumnWatch::note_writes(const NetRows& net) {
  Binding* binding = binding_of(net.table->id);
  if (binding == nullptr) return;
  for (const ColumnId id : binding->once_bound) {
    const auto column = net.table->find(id);
    const auto writes_it = [&](const Stretch& stretch) {
      return !stretch.arrival.link && exists(stretch.after) &&
             stretch.after[*column] != (exists(stretch.before) ? stretch.before[*column] : Value::null());
    };
    if (column && std::ranges::any_of(net.all_stretches, writes_it)) note_written(*binding, id);
  }
}

void ColumnWatch::note_gap(TableId table) {
  Binding* binding = binding_of(table);
  if (binding == nullptr) return;
  for (const ColumnId id : binding->once_bound) note_written(*binding, id);
}

Mapping ColumnWatch::without_blanked(const Mapping& mapping, const Table& table, Snapshot& snapshot) {
  Binding& binding = *binding_of(table.id);
  return mapping.only([&](size_t i) {
    const ColumnId id = table.columns[mapping.columns[i]].id;
    if (!std::ranges::contains(binding.brought, id) || !is_blank(snapshot, table, mapping.columns[i]))
      return true;
    std::erase(binding.brought, id);
    has_learnt_ = true;
    return false;
  });
}

void ColumnWatch::keep(Records& records) const {
  if (has_learnt_) add_provided(records, bindings_);
}

}  // namespace packmule
