#include "tests/simulator/mishaps/writes.hpp"

#include <fmt/format.h>

#include <sstream>

namespace packmule::test::mishaps {
namespace {

constexpr int64_t lower_bits = 0x1555'5555'5555'5555;

std::string shown_value(Value value) {
  if (value.type() != Type::integer) return value.present() ? "NULL" : "-";
  const int64_t number = value.as_integer();
  return number >= new_counter ? fmt::format("n{:x}", number - new_counter) : std::to_string(number);
}

}  // namespace

std::vector<Value> values_in(const std::string& line) {
  std::vector<Value> values;
  std::istringstream cells(line);
  for (std::string cell; std::getline(cells, cell, '|');)
    values.push_back(cell == "NULL" ? Value::null() : Value::integer(std::stoll(cell)));
  return values;
}

std::string shown(Row row) {
  Lines values;
  values.reserve(row.size());
  for (const Value value : row) values.push_back(shown_value(value));
  return join(values, " ");
}

std::string Write::text() const {
  if (what == deletion) return fmt::format("the deletion of row {}", row);
  return fmt::format("{} {} of row {}", what < first_mark ? "increment" : "mark", what, row);
}

Writes writes_in(Row row) {
  Writes writes;
  const RowKey key = row[0].as_integer();
  for (const Value value : row.subspan(1)) {
    if (value.type() != Type::integer || value.as_integer() < first_mark) continue;
    if (value.as_integer() < new_counter) {
      writes.insert({key, value.as_integer()});
      continue;
    }
    for (int number = 0; number < most_increments; ++number) {
      if ((value.as_integer() & increment(number)) != 0) writes.insert({key, number});
    }
  }
  return writes;
}

std::map<RowKey, Writes> rows_at(Member& at) {
  std::map<RowKey, Writes> rows;
  for (const std::string table : {"item", "part"}) {
    for (const auto& line : at.sql.rows("SELECT n, * FROM " + table + " WHERE n IS NOT NULL")) {
      const auto values = values_in(line);
      const int64_t counter = values[0].as_integer();
      const RowKey key = values[1].as_integer();
      if (counter < new_counter || (counter & ~lower_bits) != 0)
        throw Broken(fmt::format("{} counts an increment twice: row {} has {:x}", at.name, key, counter));
      rows[key] = writes_in(Row(values).subspan(1));
    }
  }
  return rows;
}

Writes logged_at(Member& at) {
  Writes writes;
  at.site->database().read_conflicts([&](const Conflict& conflict) {
    if (exists(conflict.lost)) return writes.merge(writes_in(conflict.lost));
    const Row named = exists(conflict.old) ? conflict.old : conflict.kept;
    if (exists(named)) writes.insert({named[0].as_integer(), Write::deletion});
  });
  return writes;
}

}  // namespace packmule::test::mishaps
