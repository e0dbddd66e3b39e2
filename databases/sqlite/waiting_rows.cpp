#include "databases/sqlite/waiting_rows.hpp"

#include "databases/sqlite/blueprint.hpp"
#include "databases/sqlite/sql_text.hpp"

namespace packmule::sqlite {

WaitingRows::WaitingRows(Connection& connection, const Shape& shape, const TriggerCopies& triggers)
    : connection_(connection),
      shape_(shape),
      name_(make_loose_copy(connection, shape, "waiting")),
      reader_(connection, shape, name_),
      writer_(connection, shape, name_),
      holds_(connection, fmt::format("SELECT 1 FROM {} WHERE {}", name_, shape.has_bound_key())),
      copy_in_(connection, shape.copy_row(shape.name(), name_)),
      copy_out_(connection, shape.copy_row(name_, shape.name())) {
  if (!triggers.empty()) former_.emplace(connection, shape, triggers);
}

bool WaitingRows::holds(Row row) {
  holds_.bind_all(shape_.table.key(row));
  const bool found = holds_.step();
  holds_.reset();
  return found;
}

void WaitingRows::take_from(Writer& table, Row row) {
  copy_in_.bind_all(shape_.table.key(row));
  copy_in_.run();
  const auto leave = [&] { table.erase(row); };
  former_ ? former_->see_off(row, leave) : leave();
}

void WaitingRows::erase(Row row) {
  writer_.erase(row);
  if (former_) former_->erase(row);
}

std::optional<StuckRow> WaitingRows::place() {
  auto next = connection_.query(fmt::format("SELECT {} FROM {} LIMIT 1", shape_.column_list(), name_));
  for (Rows rows; next.step();) {
    rows.reset(shape_.table.width());
    next.copy_to(rows, rows.add());
    next.reset();
    copy_out_.bind_all(shape_.table.key(rows[0]));
    std::string refusal;
    const auto enter = [&] {
      if (!copy_out_.try_run()) refusal = connection_.message();
      return refusal.empty();
    };
    if (!(former_ ? former_->see_in(rows[0], enter) : enter())) return describe_stuck(rows[0], refusal);
    writer_.erase(rows[0]);
    ensure(sqlite3_changes(connection_.handle()) > 0, "a waiting row is found by its own key");
  }
  return std::nullopt;
}

StuckRow WaitingRows::describe_stuck(Row row, std::string reason) {
  const size_t width = shape_.table.width();
  const bool is_collision = reason.starts_with("UNIQUE");
  StuckRow stuck{shape_.table, std::move(reason), Rows(width), Rows(width)};
  stuck.row.add(row);
  const auto of_stuck_row = [&](const std::string& column) {
    return fmt::format("(SELECT {} FROM {} WHERE {})", quote(column), name_, shape_.has_bound_key());
  };
  const auto add_obstacle = [&](const UniqueIndex& index) {
    auto obstacle = connection_.query(fmt::format("SELECT {}, {} FROM {} WHERE {}", shape_.column_list(),
                                                  shape_.has_bound_key(), shape_.name(),
                                                  shape_.collides(index, of_stuck_row)));
    obstacle.bind_all(shape_.table.key(row));
    if (obstacle.step()) obstacle.copy_to(stuck.obstacle, stuck.obstacle.add());
    return !stuck.obstacle.empty();
  };
  if (!is_collision) return stuck;
  stuck.same_key = add_obstacle(shape_.key_index);
  for (const UniqueIndex& index : shape_.schema.uniques) {
    if (stuck.obstacle.empty()) add_obstacle(index);
  }
  return stuck;
}

}  // namespace packmule::sqlite
