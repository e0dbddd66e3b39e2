#include "databases/sqlite/reader.hpp"

#include "databases/sqlite/sql_text.hpp"

namespace packmule::sqlite {
namespace {

// Keys come in order, and stepping over a few rows is cheaper than a new search.
constexpr uint64_t longest_walk = 4;

}  // namespace

Reader::Reader(Connection& connection, const Shape& shape, const std::string& source)
    : width_(shape.table.width()),
      key_width_(shape.table.key_width),
      walks_(shape.keyed_by_rowid() && source == shape.name()),
      select_(connection,
              fmt::format("SELECT {} FROM {} WHERE {}", shape.column_list(), source,
                          walks_ ? shape.column(0) + " >= ?1 ORDER BY 1" : shape.has_bound_key())) {}

bool Reader::walk_to(int64_t key) {
  const auto step = [&](int64_t from) {
    const bool on_row = select_.step();
    known_ = {from, on_row ? select_.integer(0) : std::numeric_limits<int64_t>::max(), on_row};
  };
  if (!known_ || key < known_->from ||
      (key > known_->to && static_cast<uint64_t>(key) - static_cast<uint64_t>(known_->to) > longest_walk)) {
    select_.reset();
    select_.bind(1, Value::integer(key));
    step(key);
  }
  while (known_->to < key) step(known_->to + 1);
  return known_->on_row && known_->to == key;
}

bool Reader::find(Row key, Rows& rows, std::span<Value> row) {
  if (walks_) {
    const bool found = key[0].type() == Type::integer && walk_to(key[0].as_integer());
    if (found) select_.copy_to(rows, row);
    return found;
  }
  select_.bind_all(key.first(key_width_));
  const bool found = select_.step();
  if (found) select_.copy_to(rows, row);
  select_.reset();
  return found;
}

void Reader::rest() {
  select_.reset();
  known_.reset();
}

void Reader::fetch(const Rows& keys, const View::Found& visit, const std::function<Reader*()>& elsewhere) {
  Rows found;
  for (size_t first = 0; first < keys.size(); first += found.size()) {
    found.reset(width_);
    Reader* other = elsewhere ? elsewhere() : nullptr;
    for (size_t i = first; i < keys.size() && !found.full(); ++i) {
      const auto row = found.add();
      if (!find(keys[i], found, row) && other != nullptr) other->find(keys[i], found, row);
    }
    rest();
    visit(first, found);
  }
}

void read_whole_table(Connection& connection, const Shape& shape,
                      const std::function<void(const Rows&)>& visit) {
  const size_t key_width = shape.table.key_width;
  auto select = connection.query(fmt::format(
      "SELECT {} FROM {} WHERE {} ORDER BY {}", shape.column_list(), shape.name(),
      list(key_width, " AND ", [&](size_t i) { return shape.column(i) + " IS NOT NULL"; }),
      list(key_width, ", ",
           [&](size_t i) { return shape.column(i) + " COLLATE " + quote(shape.key_collation(i)); })));
  Rows rows(shape.table.width());
  while (select.step()) {
    select.copy_to(rows, rows.add());
    if (!rows.full()) continue;
    visit(rows);
    rows.reset(shape.table.width());
  }
  if (!rows.empty()) visit(rows);
}

}  // namespace packmule::sqlite
