#include "databases/sqlite/former_rows.hpp"

#include "databases/sqlite/blueprint.hpp"

namespace packmule::sqlite {
namespace {

/// A search index often knows a row by this alone.
std::string rowid_of(const TableSchema& schema) {
  return schema.rowid_alias.empty() || schema.find("rowid") != nullptr ? schema.hidden_rowid : "rowid";
}

}  // namespace

FormerRows::FormerRows(Connection& connection, const Shape& shape, const TriggerCopies& triggers)
    : connection_(connection),
      shape_(shape),
      name_(make_loose_copy(connection, shape, "former")),
      reader_(connection, shape, name_),
      writer_(connection, shape, name_, true),
      keep_(connection, shape.copy_row(shape.name(), name_, rowid_of(shape.schema))) {
  for (const TriggerCopy& trigger : triggers) connection.execute(trigger.sql("packmule_former_", name_));
  if (const auto& rowid = shape.schema.hidden_rowid; !rowid.empty()) {
    give_back_rowid_.emplace(
        connection, fmt::format("UPDATE OR IGNORE {0} SET {1} = (SELECT {1} FROM {2} WHERE {3}) WHERE {3}",
                                shape.name(), rowid, name_, shape.has_bound_key()));
  }
}

void FormerRows::see_off(Row row, const std::function<void()>& leave) {
  unwatched(connection_, [&] {
    keep_.bind_all(shape_.table.key(row));
    keep_.run();
    leave();
  });
}

bool FormerRows::see_in(Row row, const std::function<bool()>& enter) {
  Rows former(row.size());
  const auto change = former.add();
  if (!reader_.find(row, former, change)) return enter();  // It is new, so it is an insert like any other.
  bool entered = false;
  unwatched(connection_, [&] {
    entered = enter();
    if (!entered || !give_back_rowid_) return;
    give_back_rowid_->bind_all(shape_.table.key(row));
    give_back_rowid_->run();
  });
  if (!entered) return false;
  for (size_t i = shape_.table.key_width; i < row.size(); ++i)
    change[i] = change[i] == row[i] ? Value() : row[i];
  if (writer_.update(change) == Writer::Updated::refused) throw connection_.error();
  unwatched(connection_, [&] { writer_.erase(row); });
  return true;
}

}  // namespace packmule::sqlite
