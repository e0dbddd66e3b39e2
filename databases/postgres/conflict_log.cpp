#include "databases/postgres/conflict_log.hpp"

#include <array>
#include <utility>

#include "databases/postgres/records.hpp"
#include "model/packing.hpp"

namespace packmule::postgres {
namespace {

/// An id that a person has seen never comes to mean another conflict.
constexpr std::string_view last_id_record = "last conflict";

void show(const Cells& row, const ConflictVisitor& visit) {
  const std::array stored = {bytes_from_hex(row[5]), bytes_from_hex(row[7]), bytes_from_hex(row[8]),
                             bytes_from_hex(row[9])};
  const auto old = unpack(stored[1]);
  const auto lost = unpack(stored[2]);
  const auto kept = unpack(stored[3]);
  visit({.id = row.integer(0),
         .time = Time(Duration(row.integer(1))),
         .link = *row.bytes(2),
         .table = *row.bytes(3),
         .kind = *row.bytes(4),
         .columns = from_bytes<std::vector<Bytes>>(stored[0]),
         .key_width = row.id(6),
         .old = old,
         .lost = lost,
         .kept = kept});
}

}  // namespace

void create_conflict_log(Connection& connection) {
  connection.query(
      "CREATE TABLE packmule.conflicts (id bigint PRIMARY KEY, time bigint, link text, table_name text, kind "
      "text, "
      "column_names bytea, key_width int, old bytea, lost bytea, kept bytea)");
}

void read_conflict_log(Connection& connection, const ConflictVisitor& visit) {
  connection.each("SELECT * FROM packmule.conflicts ORDER BY id", {},
                  [&](const Cells& row) { show(row, visit); });
}

bool take_from_conflict_log(Connection& connection, int64_t id, const ConflictVisitor& visit) {
  const Result row = connection.query("DELETE FROM packmule.conflicts WHERE id = $1 RETURNING *", {id});
  if (!row.empty()) show(row.first(), visit);
  return !row.empty();
}

std::vector<std::pair<std::string, uint64_t>> count_conflict_log(Connection& connection) {
  std::vector<std::pair<std::string, uint64_t>> counts;
  for (const Cells& row : connection.query("SELECT link, count(*) FROM packmule.conflicts GROUP BY link"))
    counts.emplace_back(row[0], row.id(1));
  return counts;
}

ConflictWriter::ConflictWriter(Connection& connection)
    : connection_(connection), last_id_(read_record_as<uint64_t>(connection, last_id_record)) {}

void ConflictWriter::add(const Conflict& conflict) {
  const std::array bytes = {to_bytes(conflict.columns), packed(conflict.old), packed(conflict.lost),
                            packed(conflict.kept)};
  for (const Value value :
       {Value::integer(static_cast<int64_t>(++last_id_)),
        Value::integer(conflict.time.time_since_epoch().count()), Value::text(conflict.link),
        Value::text(conflict.table), Value::text(conflict.kind), Value::blob(bytes[0]),
        Value::integer(static_cast<int64_t>(conflict.key_width)), Value::blob(bytes[1]),
        Value::blob(bytes[2]), Value::blob(bytes[3])}) {
    append_field(value.type() == Type::blob ? Kind::blob : Kind::text, value, lines_);
    lines_ += '\t';
  }
  lines_.back() = '\n';
  if (lines_.size() > (1U << 20)) flush();
}

void ConflictWriter::flush() {
  if (lines_.empty()) return;
  connection_.copy_in("COPY packmule.conflicts FROM STDIN", std::exchange(lines_, {}));
  write_record(connection_, last_id_record, to_bytes(last_id_));
}

}  // namespace packmule::postgres
