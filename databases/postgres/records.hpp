// The table packmule.site: packmule's own small records, by name.
#pragma once

#include "databases/postgres/connection.hpp"
#include "databases/postgres/values.hpp"

namespace packmule::postgres {

inline void create_records(Connection& connection) {
  connection.query("CREATE TABLE packmule.site (name text PRIMARY KEY, value bytea NOT NULL)");
}

inline std::optional<std::string> read_record(Connection& connection, std::string_view name) {
  const Result row = connection.query_often("SELECT value FROM packmule.site WHERE name = $1", {name});
  return row.empty() ? std::nullopt : std::optional(bytes_from_hex(row.first()[0]));
}

inline void write_record(Connection& connection, std::string_view name, Bytes value) {
  connection.query_often(
      "INSERT INTO packmule.site VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
      {name, Parameter::binary(std::string(value))});
}

/// A record that is missing reads as an empty one.
template <class T>
T read_record_as(Connection& connection, std::string_view name) {
  const auto bytes = read_record(connection, name);
  return bytes ? from_bytes<T>(*bytes) : T{};
}

}  // namespace packmule::postgres
