#include "databases/postgres/slot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace packmule::postgres {
namespace {

const std::string slot_name =
    "('packmule_' || (SELECT oid FROM pg_database WHERE datname = current_database()))::name";

std::string as_sql(LogPosition position) {
  return fmt::format("'{:X}/{:X}'::pg_lsn", position >> 32, position & 0xffffffffU);
}

}  // namespace

bool Visible::sees(uint64_t transaction) const {
  return transaction < limit && !std::ranges::binary_search(running, transaction);
}

bool Visible::adds_only(const Visible& earlier, const std::vector<uint64_t>& allowed) const {
  const auto is_harmless = [&](uint64_t transaction) {
    return !sees(transaction) || std::ranges::contains(allowed, transaction);
  };
  for (uint64_t transaction = earlier.limit; transaction < limit; ++transaction) {
    if (!is_harmless(transaction)) return false;
  }
  return std::ranges::all_of(earlier.running, is_harmless);
}

Horizon read_horizon(Connection& connection) {
  // The age of a transaction counts up to the next that will begin, so it must be read after the end of the
  // log.
  const Result row = connection.query_often(R"(
      SELECT pg_snapshot_xmax(seen), to_json(array(SELECT pg_snapshot_xip(seen)::text)), pg_current_wal_insert_lsn() - '0/0',
             pg_current_wal_flush_lsn() - '0/0', age(xid(pg_snapshot_xmax(seen)))
      FROM pg_current_snapshot() AS seen)");
  const Cells& cells = row.first();
  Horizon horizon{.visible = {cells.id(0)}, .end = cells.id(2), .is_flushed = cells.id(3) >= cells.id(2)};
  for (const auto& transaction : cells.list(1)) horizon.visible.running.push_back(std::stoull(transaction));
  std::ranges::sort(horizon.visible.running);
  horizon.is_still = horizon.visible.running.empty() && cells.integer(4) == 0;
  return horizon;
}

std::optional<SlotState> read_slot(Connection& connection) {
  static const auto query = fmt::format(R"(
      SELECT confirmed_flush_lsn - '0/0', greatest(pg_current_wal_lsn() - restart_lsn, 0), 
             wal_status = 'lost' OR restart_lsn IS NULL OR plugin IS DISTINCT FROM 'pgoutput' OR database <> current_database()
      FROM pg_replication_slots WHERE slot_name = {})",
                                        slot_name);
  const Result row = connection.query_often(query.c_str());
  if (row.empty()) return std::nullopt;
  return SlotState{row.first().id(0), row.first().id(1), row.first().is_true(2)};
}

void create_slot(Connection& connection) {
  connection.query(fmt::format("SELECT pg_create_logical_replication_slot({}, 'pgoutput')", slot_name));
}

void drop_slot(Connection& connection) {
  if (read_slot(connection)) connection.query(fmt::format("SELECT pg_drop_replication_slot({})", slot_name));
}

void advance_slot(Connection& connection, LogPosition to) {
  connection.query(
      fmt::format("SELECT pg_replication_slot_advance(slot_name, greatest({}, confirmed_flush_lsn)) FROM "
                  "pg_replication_slots WHERE slot_name = {}",
                  as_sql(to), slot_name));
}

void peek_slot(Connection& connection, LogPosition end, const std::function<void(const Output&)>& visit) {
  constexpr size_t copy_header = 19;
  Output output;
  size_t header = copy_header;
  connection.copy_out(
      fmt::format(
          "COPY (SELECT data FROM pg_logical_slot_peek_binary_changes({}, {}, NULL, 'proto_version', '1', "
          "'publication_names', 'packmule', 'messages', 'true')) TO STDOUT (FORMAT binary)",
          slot_name, as_sql(end)),
      [&](Bytes row) {
        ByteReader in(row);
        in.raw(std::exchange(header, 0));
        if (in.fixed(2) != 1) return;  // The trailer.
        output.read(in.raw(in.fixed(4)));
        visit(output);
      });
}

}  // namespace packmule::postgres
