#include "databases/postgres/trials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "databases/postgres/row_set.hpp"
#include "databases/postgres/values.hpp"
#include "databases/sql.hpp"

namespace packmule::postgres {
namespace {

constexpr int64_t modifier_offset = 4;

/// Whether it is plain, without asking the server, that the column keeps this value as it is.
bool is_kept(const ColumnSchema& column, Value value) {
  const std::string& type = column.base_type;
  switch (value.type()) {
    case Type::integer: {
      const int64_t number = value.as_integer();
      if (type == "boolean") return number == 0 || number == 1;
      return type == "bigint" || (type == "integer" && number == static_cast<int32_t>(number));
    }
    case Type::real: return type == "double precision";
    case Type::blob: return type == "bytea";
    case Type::text:
      return (type == "text" || type == "character varying") &&
             (column.modifier < 0 || std::ssize(value.bytes()) <= column.modifier - modifier_offset) &&
             std::ranges::all_of(value.bytes(), [](char next) { return static_cast<signed char>(next) > 0; });
    default: return true;
  }
}

}  // namespace

void convert_rows(Connection& connection, const Shape& shape, const Rows& rows, Rows& stored) {
  stored.reset(rows.width(), rows.size());
  for (size_t i = 0; i < rows.width(); ++i) {
    const ColumnSchema& column = shape.columns[i];
    std::vector<Row> doubtful;
    std::vector<size_t> places;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (is_kept(column, rows[row][i])) {
        stored.edit(row)[i] = rows[row][i];
        continue;
      }
      doubtful.push_back(rows[row]);
      places.push_back(row);
    }
    sift(connection, doubtful, [&](std::span<const Row> some) {
      const RowSet set(shape, some, {i});
      const auto bound = fmt::format("({})::{}", set.value(i), column.bound_type);
      // Only the server can tell whether a value of these kinds was cut.
      const bool may_cut = column.column.kind >= Kind::array && column.modifier >= 0;
      const auto sql = fmt::format("SELECT given.n, {} FROM {} WHERE {}", bound, set.source(),
                                   may_cut ? bound + " = " + set.value(i) : "true");
      for (const Cells& cells : connection.query(sql, set.parameters())) {
        const size_t place = places[static_cast<size_t>(some.data() - doubtful.data()) + cells.id(0)];
        stored.edit(place)[i] = kept_value(column.column.kind, cells.bytes(1), stored);
      }
    });
  }
}

void complete_rows(Connection& connection, const Shape& shape, Rows& rows) {
  const auto is_open = [&](Row row, size_t i) {
    return exists(row) && (!row[i].present() || shape.columns[i].column.generated);
  };
  const auto all = all_rows(rows);
  auto wanted = first_columns(rows.width());
  std::erase_if(
      wanted, [&](size_t i) { return std::ranges::none_of(all, [&](Row row) { return is_open(row, i); }); });
  if (wanted.empty()) return;
  std::vector<Row> existing;
  std::vector<size_t> places;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (!exists(all[row])) continue;
    existing.push_back(all[row]);
    places.push_back(row);
  }
  sift(connection, existing, [&](std::span<const Row> some) {
    const RowSet set(shape, some, inputs_of(shape, wanted));
    const auto sql = fmt::format("SELECT packmule_row, {} FROM {} AS t",
                                 list(wanted.size(), ", ", [&](size_t i) { return shape.column(wanted[i]); }),
                                 set.stand_in(wanted));
    for (const Cells& cells : connection.query(sql, set.parameters())) {
      const auto row = rows.edit(places[static_cast<size_t>(some.data() - existing.data()) + cells.id(0)]);
      for (size_t i = 0; i < wanted.size(); ++i) {
        if (is_open(row, wanted[i]))
          row[wanted[i]] = kept_value(shape.columns[wanted[i]].column.kind, cells.bytes(i + 1), rows);
      }
    }
  });
}

}  // namespace packmule::postgres
