#include "databases/sqlite/waiting_rows.hpp"

#include "databases/sqlite/blueprint.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

std::string copy_row(const Shape& shape, const std::string& from, const std::string& to) {
  std::vector<std::string> stored;
  for (const ColumnSchema& column : shape.schema.columns) {
    if (!column.column.generated) stored.push_back(quote(column.name()));
  }
  return fmt::format("INSERT {4} INTO {1} ({2}) SELECT {2} FROM {0} WHERE {3}", from, to, join(stored, ", "),
                     shape.has_bound_key(), shape.abort_on_conflict());
}

}  // namespace

WaitingRows::WaitingRows(Connection& connection, const Shape& shape)
    : connection_(connection),
      shape_(shape),
      name_(make_loose_copy(connection, shape, "waiting")),
      reader_(connection, shape, name_),
      writer_(connection, shape, name_),
      holds_(connection, fmt::format("SELECT 1 FROM {} WHERE {}", name_, shape.has_bound_key())),
      copy_in_(connection, copy_row(shape, shape.name(), name_)),
      copy_out_(connection, copy_row(shape, name_, shape.name())) {}

void WaitingRows::bind_key(Statement& statement, Row row) const {
  for (size_t i = 0; i < shape_.table.key_width; ++i) statement.bind(static_cast<int>(i + 1), row[i]);
}

bool WaitingRows::holds(Row row) {
  bind_key(holds_, row);
  const bool found = holds_.step();
  holds_.reset();
  return found;
}

void WaitingRows::copy_in(Row row) {
  bind_key(copy_in_, row);
  copy_in_.run();
}

std::optional<StuckRow> WaitingRows::place() {
  auto next = connection_.query(fmt::format("SELECT {} FROM {} LIMIT 1", shape_.column_list(), name_));
  for (Rows rows; next.step();) {
    rows.reset(shape_.table.width());
    next.copy_to(rows, rows.add());
    next.reset();
    bind_key(copy_out_, rows[0]);
    if (!copy_out_.try_run()) return describe_stuck(rows[0], connection_.message());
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
    bind_key(obstacle, row);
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
