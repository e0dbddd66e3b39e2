// The table packmule_site: packmule's own small records, by name.
#pragma once

#include <optional>

#include "databases/sqlite/connection.hpp"

namespace packmule::sqlite {

inline void create_records(Connection& connection) {
  connection.execute("CREATE TABLE packmule_site (name TEXT PRIMARY KEY, value) WITHOUT ROWID");
}

inline std::optional<std::string> read_record(Connection& connection, std::string_view name) {
  auto row = connection.query("SELECT value FROM packmule_site WHERE name = ?", name);
  return row.step() ? std::optional(row.text(0)) : std::nullopt;
}

inline void write_record(Connection& connection, std::string_view name, Bytes value) {
  connection.execute("INSERT OR REPLACE INTO packmule_site VALUES (?, ?)", name, Value::blob(value));
}

/// A record that is missing reads as an empty one.
template <class T>
T read_record_as(Connection& connection, std::string_view name) {
  const auto bytes = read_record(connection, name);
  return bytes ? from_bytes<T>(*bytes) : T{};
}

}  // namespace packmule::sqlite
