#include "databases/postgres/writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "databases/postgres/values.hpp"
#include "databases/sql.hpp"
#include "model/text.hpp"

namespace packmule::postgres {
namespace {

bool same_columns(Row a, Row b) { return std::ranges::equal(a, b, {}, &Value::present, &Value::present); }

}  // namespace

Writer::Writer(Connection& connection, const Shape& shape)
    : connection_(connection), shape_(shape), exclusions_(read_exclusions(connection, shape.schema.id)) {
  // Our own check could not see a twin that another transaction has yet to commit.
  if (std::ranges::any_of(exclusions_, &Exclusion::is_deferrable))
    connection.query(fmt::format("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE", shape.own_rows()));
}

void Writer::erase(std::span<const Row> rows) {
  const auto set = RowSet::of_keys(shape_, rows);
  connection_.send(
      fmt::format("DELETE FROM {} AS t USING {} WHERE {}", shape_.own_rows(), set.source(), set.has_key("t")),
      set.parameters());
}

void Writer::update(std::span<const Row> rows) {
  const size_t key_width = shape_.table.key_width;
  auto columns = first_columns(shape_.table.width());
  std::erase_if(columns, [&](size_t i) {
    return shape_.columns[i].column.generated ||
           std::ranges::none_of(rows, [&](Row row) { return row[i].present(); });
  });
  if (columns.size() == key_width) return;
  const RowSet set(shape_, rows, columns);
  const auto assignment = [&](size_t i) {
    const size_t column = columns[key_width + i];
    return fmt::format(
        "{} = {}", shape_.column(column),
        set.value(column, fmt::format("t.{}::{}", shape_.column(column), shape_.columns[column].base_type)));
  };
  connection_.send(
      fmt::format("UPDATE {} AS t SET {} FROM {} WHERE {}", shape_.own_rows(),
                  list(columns.size() - key_width, ", ", assignment), set.source(), set.has_key("t")),
      set.parameters());
  check_deferrable(rows);
}

void Writer::insert(std::span<const Row> rows) {
  std::string lines;
  for (auto rest = rows; !rest.empty();) {
    const Row first = rest[0];
    auto columns = first_columns(first.size());
    std::erase_if(columns,
                  [&](size_t i) { return shape_.columns[i].column.generated || !first[i].present(); });
    for (lines.clear(); !rest.empty() && same_columns(first, rest[0]); rest = rest.subspan(1)) {
      for (const size_t i : columns) {
        append_field(shape_.columns[i].column.kind, rest[0][i], lines);
        lines += '\t';
      }
      lines.back() = '\n';
    }
    connection_.copy_in(
        fmt::format("COPY {} ({}) FROM STDIN", shape_.name(),
                    list(columns.size(), ", ", [&](size_t i) { return shape_.column(columns[i]); })),
        lines);
  }
  check_deferrable(rows);
}

void Writer::take_out(std::span<const Row> rows, const std::function<void(size_t, Row)>& visit) {
  const auto set = RowSet::of_keys(shape_, rows);
  const size_t width = shape_.columns.size();
  Rows taken;
  connection_.each(
      fmt::format("DELETE FROM {} AS t USING {} WHERE {} RETURNING given.n, {}", shape_.own_rows(),
                  set.source(), set.has_key("t"), shape_.column_list(width, "t.")),
      set.parameters(), [&](const Cells& cells) {
        taken.reset(width, 1);
        shape_.read(cells, 1, taken, taken.edit(0));
        visit(cells.id(0), taken[0]);
      });
}

std::string Writer::collisions(const Exclusion& index, const std::string& candidates,
                               const std::string& condition) const {
  const size_t count = index.terms.size();
  return fmt::format(
      "SELECT other.* FROM (SELECT {}, t.* FROM {} AS t WHERE {}) AS mine, LATERAL (SELECT {} FROM {} AS t "
      "WHERE ({}) AND {} AND {} LIMIT 1) AS other LIMIT 1",
      list(count, ", ", [&](size_t i) { return fmt::format("{} AS packmule_term_{}", index.terms[i], i); }),
      candidates, index.where, shape_.column_list(shape_.table.width()), index.relation, index.where,
      list(count, " AND ",
           [&](size_t i) {
             return fmt::format("{} {} mine.packmule_term_{}", index.terms[i], index.operators[i], i);
           }),
      condition);
}

void Writer::check_deferrable(std::span<const Row> rows) {
  for (const Exclusion& index : exclusions_) {
    if (!index.is_deferrable) continue;
    const auto set = RowSet::of_keys(shape_, rows);
    const auto written = fmt::format(
        "(SELECT t.*, t.tableoid AS packmule_part, t.ctid AS packmule_place FROM {} JOIN {} AS t ON {})",
        set.source(), index.relation, set.has_key("t"));
    if (connection_.any(
            collisions(index, written, "(t.tableoid, t.ctid) <> (mine.packmule_part, mine.packmule_place)"),
            set.parameters()))
      connection_.refuse({"23505", fmt::format("two rows violate the constraint {}", quote(index.name))});
  }
}

void Writer::find_obstacle(Row row, StuckRow& stuck) {
  const Table& table = shape_.table;
  const auto all = first_columns(shape_.columns.size());
  const RowSet set(shape_, {&row, 1}, inputs_of(shape_, all));
  const auto is_key = [&](const Exclusion& index) {
    return index.columns.size() == table.key_width &&
           std::ranges::all_of(index.columns, [&](const auto& name) {
             return table.find(name).value_or(table.key_width) < table.key_width;
           });
  };
  std::stable_partition(exclusions_.begin(), exclusions_.end(), is_key);
  for (const Exclusion& index : exclusions_) {
    connection_.attempt([&] {
      for (const Cells& cells :
           connection_.query(collisions(index, set.stand_in(all), "true"), set.parameters()))
        shape_.read(cells, 0, stuck.obstacle, stuck.obstacle.add());
    });
    stuck.same_key = !stuck.obstacle.empty() && is_key(index);
    if (!stuck.obstacle.empty()) return;
  }
}

}  // namespace packmule::postgres
