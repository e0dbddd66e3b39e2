#include "databases/sqlite/conflict_log.hpp"

#include "databases/sqlite/records.hpp"
#include "model/packing.hpp"

namespace packmule::sqlite {
namespace {

constexpr std::string_view last_id_record = "last conflict";

/// An id that a person has seen never comes to mean another conflict.
int64_t last_id(Connection& connection) {
  return std::max(static_cast<int64_t>(read_record_as<uint64_t>(connection, last_id_record)),
                  connection.integer("SELECT max(id) FROM packmule_conflicts"));
}

void show(const Statement& row, const std::function<void(const Conflict&)>& visit) {
  const auto bytes = [&](int column) { return row.value(column).bytes(); };
  const auto old = unpack(bytes(7));
  const auto lost = unpack(bytes(8));
  const auto kept = unpack(bytes(9));
  visit({.id = row.integer(0),
         .time = Time(Duration(row.integer(1))),
         .link = bytes(2),
         .table = bytes(3),
         .kind = bytes(4),
         .columns = from_bytes<std::vector<Bytes>>(bytes(5)),
         .key_width = static_cast<size_t>(row.integer(6)),
         .old = old,
         .lost = lost,
         .kept = kept});
}

}  // namespace

void create_conflict_log(Connection& connection) {
  connection.execute(
      "CREATE TABLE IF NOT EXISTS packmule_conflicts (id INTEGER PRIMARY KEY, time, link, table_name, kind, "
      "column_names, "
      "key_width, old, lost, kept)");
}

void read_conflict_log(Connection& connection, const std::function<void(const Conflict&)>& visit) {
  for (auto row = connection.query("SELECT * FROM packmule_conflicts ORDER BY id"); row.step();)
    show(row, visit);
}

bool take_from_conflict_log(Connection& connection, int64_t id,
                            const std::function<void(const Conflict&)>& visit) {
  write_record(connection, last_id_record, to_bytes(static_cast<uint64_t>(last_id(connection))));
  auto row = connection.query("SELECT * FROM packmule_conflicts WHERE id = ?", id);
  if (!row.step()) return false;
  show(row, visit);
  connection.execute("DELETE FROM packmule_conflicts WHERE id = ?", id);
  return true;
}

std::vector<std::pair<std::string, uint64_t>> count_conflict_log(Connection& connection) {
  std::vector<std::pair<std::string, uint64_t>> counts;
  for (auto row = connection.query("SELECT link, count(*) FROM packmule_conflicts GROUP BY link");
       row.step();) {
    counts.emplace_back(row.text(0), row.integer(1));
  }
  return counts;
}

ConflictWriter::ConflictWriter(Connection& connection)
    : insert_(connection, "INSERT INTO packmule_conflicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
      last_id_(last_id(connection)) {}

void ConflictWriter::add(const Conflict& conflict) {
  const auto columns = to_bytes(conflict.columns);
  const std::array rows = {packed(conflict.old), packed(conflict.lost), packed(conflict.kept)};
  int parameter = 0;
  for (const Value value :
       {to_value(++last_id_), to_value(conflict.time.time_since_epoch().count()), to_value(conflict.link),
        to_value(conflict.table), to_value(conflict.kind), Value::blob(columns), to_value(conflict.key_width),
        Value::blob(rows[0]), Value::blob(rows[1]), Value::blob(rows[2])}) {
    insert_.bind(++parameter, value);
  }
  insert_.run();
}

}  // namespace packmule::sqlite
