#include "databases/sqlite/open_table.hpp"

#include "databases/sqlite/blueprint.hpp"

namespace packmule::sqlite {

OpenTable::OpenTable(Connection& connection, const Shape& shape, TriggerCopies triggers)
    : connection_(connection),
      shape_(shape),
      triggers_(std::move(triggers)),
      reader_(connection, shape, shape.name()),
      writer_(connection, shape, shape.name(), !triggers_.empty()) {}

WaitingRows& OpenTable::waiting() {
  return waiting_ ? *waiting_ : waiting_.emplace(connection_, shape_, triggers_);
}

void OpenTable::fetch(const Rows& keys, const View::Found& visit) {
  reader_.fetch(keys, visit, [this] { return waiting_ ? &waiting_->reader() : nullptr; });
}

void OpenTable::complete(Rows& rows) {
  const bool generates = shape_.table.columns.back().generated;
  std::optional<std::pair<Writer, Reader>> trial;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!exists(rows[i]) || (!generates && std::ranges::all_of(rows[i], &Value::present))) continue;
    if (!trial) {
      const auto name = make_loose_copy(connection_, shape_, "trial");
      trial.emplace(Writer(connection_, shape_, name), Reader(connection_, shape_, name));
    }
    trial->first.insert(rows[i]);
    trial->second.find(rows[i], rows, rows.edit(i));
    trial->first.erase(rows[i]);
  }
}

// Deletes go first and inserts last, so that few rows find their unique values still taken.
void OpenTable::write(const Changes& changes, bool may_drop_indexes) {
  std::vector<Row> updates;
  std::vector<Row> inserts;
  for (size_t i = 0; i < changes.size(); ++i) {
    const Change change = changes[i];
    if (waiting_ && waiting_->holds(change.after)) {
      write_waiting(change);
    } else if (takes_row_away(change.action)) {
      writer_.erase(change.after);
    } else {
      (change.action == Action::update ? updates : inserts).push_back(change.after);
    }
  }
  for (const Row row : updates) update(row);
  if (may_drop_indexes) spare_indexes_.before_inserts(inserts.size());
  insert_all(inserts);
}

void OpenTable::write_waiting(Change change) {
  if (takes_row_away(change.action)) {
    waiting_->erase(change.after);
  } else {
    waiting_->writer().update(change.after);
  }
}

bool OpenTable::update(Row row) {
  const auto outcome = writer_.update(row);
  if (outcome == Writer::Updated::refused) {
    waiting().take_from(writer_, row);
    waiting().writer().update(row);
  }
  return outcome != Writer::Updated::no_such_row;
}

void OpenTable::insert_all(std::span<const Row> rows) {
  while (!rows.empty()) {
    size_t count = 1;
    while (count < std::min(rows.size(), writer_.group_size()) && Writer::same_columns(rows[0], rows[count]))
      ++count;
    if (!triggers_.empty() || !writer_.insert(rows.first(count))) {
      for (const Row row : rows.first(count)) {
        if (!update(row) && !writer_.insert(row)) waiting().writer().insert(row);
      }
    }
    rows = rows.subspan(count);
  }
}

}  // namespace packmule::sqlite
