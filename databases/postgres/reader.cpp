#include "databases/postgres/reader.hpp"

#include <fmt/core.h>

#include "databases/postgres/row_set.hpp"
#include "databases/postgres/values.hpp"

namespace packmule::postgres {
namespace {

// How large the rows are shows only when they come. So steps start small, and one that proves too large is
// done again.
constexpr size_t first_step = 256;
constexpr size_t most_memory = 64U << 20;

/// False if they do not fit in memory.
bool fetch_step(Connection& connection, const Shape& shape, const std::vector<Row>& keys, Locking locking,
                Rows& found) {
  const Table& table = shape.table;
  found.reset(table.width(), keys.size());
  const size_t limit = found.memory() + most_memory;
  bool fits = true;
  sift(connection, keys, [&](std::span<const Row> some) {
    const auto set = RowSet::of_keys(shape, some);
    const auto sql = fmt::format("SELECT given.n, {} FROM {} JOIN {} AS t ON {}{}",
                                 shape.column_list(table.width(), "t."), set.source(), shape.own_rows(),
                                 set.has_key("t"), locking == Locking::none ? "" : " FOR NO KEY UPDATE OF t");
    connection.each(sql, set.parameters(), [&](const Cells& cells) {
      fits = fits && found.memory() <= limit;
      if (!fits) return;
      const size_t index = static_cast<size_t>(some.data() - keys.data()) + cells.id(0);
      const auto row = found.edit(index);
      shape.read(cells, 1, found, row);
      if (!same(table.key(row), table.key(keys[index]))) std::ranges::fill(row, Value());
    });
  });
  return fits;
}

}  // namespace

void fetch_rows(Connection& connection, const Shape& shape, const Rows& keys, Locking locking,
                const std::function<void(size_t, Rows&)>& visit) {
  Rows found;
  std::vector<Row> some;
  for (size_t first = 0, step = first_step; first < keys.size();) {
    some.clear();
    for (size_t i = first; i < std::min(first + step, keys.size()); ++i) some.push_back(keys[i]);
    if (!fetch_step(connection, shape, some, locking, found)) {
      step = std::max<size_t>(some.size() / 8, 1);
      continue;
    }
    step = std::clamp<size_t>(some.size() * (most_memory / 8) / found.memory(), 1, 32 * some.size());
    visit(first, found);
    first += some.size();
  }
}

void read_whole_table(Connection& connection, const Shape& shape,
                      const std::function<void(const Rows&)>& visit) {
  const size_t width = shape.table.width();
  Rows rows(width);
  connection.copy_out(fmt::format("COPY (SELECT {} FROM {} ORDER BY {}) TO STDOUT", shape.column_list(width),
                                  shape.own_rows(), shape.column_list(shape.table.key_width)),
                      [&](Bytes line) {
                        const auto row = rows.add();
                        for (size_t i = 0; i < width; ++i)
                          row[i] = take_field(shape.columns[i].column.kind, line, rows);
                        if (!rows.full()) return;
                        visit(rows);
                        rows.reset(width);
                      });
  if (!rows.empty()) visit(rows);
}

}  // namespace packmule::postgres
