#include <fmt/core.h>

#include <set>

#include "databases/postgres/reader.hpp"
#include "databases/postgres/records.hpp"
#include "databases/postgres/sequences.hpp"
#include "databases/postgres/views.hpp"
#include "databases/sql.hpp"

namespace packmule::postgres {
namespace {

class PostgresSnapshot final : public Snapshot {
 public:
  PostgresSnapshot(const Parts& parts, Scope scope, Horizon horizon, Token last_scan, Position start)
      : parts_(parts),
        scope_(std::move(scope)),
        horizon_(std::move(horizon)),
        last_scan_(last_scan),
        start_(std::move(start)) {}

  bool may_have_changes() override {
    if (!horizon_.is_still || !parts_.wal.is_quiet(last_scan_, horizon_)) return true;
    parts_.wal.note_scanned(last_scan_, horizon_, horizon_.end);
    return false;
  }

  void read_log(const std::function<void(const LogEntry&)>& visit) override {
    bool has_entries = false;
    stretch_ = parts_.wal.read(parts_.main, start_, horizon_, [&](const LogEntry& entry) {
      has_entries = true;
      visit(entry);
    });
    for (const auto& [leaf, logged] : stretch_.new_leaves) {
      open(*parts_.capture.find(logged.first));
      const auto name = parts_.main.query("SELECT $1::oid::regclass", {leaf}).first()[0];
      if (parts_.main.query("SELECT count(*) FROM ONLY " + name).first().integer(0) != logged.second)
        stretch_.gaps[logged.first] = Gap::unseen;
    }
    if (!has_entries && stretch_.gaps.empty() && !passed_over_entries())
      parts_.wal.note_scanned(last_scan_, horizon_, stretch_.read_to);
  }

  /// A layout is compared with the token's, so a new one needs a token.
  bool passed_over_entries() override {
    return start_.is_restart || to_bytes(parts_.wal.layouts()) != to_bytes(start_.layouts);
  }
  std::map<TableId, Gap> gaps() override { return stretch_.gaps; }

  void fetch(const Table& table, const Rows& keys, const Found& visit) override {
    fetch_rows(parts_.main, open(*parts_.capture.find(table.id)), keys, Locking::none, visit);
  }

  void read_table(const Table& table, const std::function<void(const Rows&)>& visit) override {
    const Shape* known = parts_.capture.find(table.id);
    read_whole_table(
        parts_.main,
        known != nullptr ? open(*known) : Shape(table, read_schema(parts_.main, table.name).value()), visit);
  }

  std::optional<std::string> record(std::string_view name) override { return read_record(parts_.main, name); }

  int64_t key_counter(const Table& table, ColumnIndex column) override {
    return read_counter(parts_.main, parts_.capture.find(table.id)->columns[column]);
  }

  int64_t highest_key(const Table& table, ColumnIndex column) override {
    const Shape& shape = *parts_.capture.find(table.id);
    return postgres::highest_key(parts_.main, shape.schema, shape.columns[column]);
  }

  void hold(TableId table) override { open(*parts_.capture.find(table)); }

  void commit(Token token, const Records& records) override {
    scope_.commit();
    Scope writing(parts_.main, Scope::write);
    parts_.wal.add_token(token, {horizon_.visible, parts_.wal.layouts(), start_.publication});
    for (const auto& [name, value] : records) write_record(parts_.main, name, value);
    parts_.wal.commit_quietly(writing, parts_.main);
    parts_.wal.note_scanned(token, horizon_, stretch_.read_to);
  }

 private:
  /// A table that is truncated or rewritten after a snapshot looks empty to it.
  const Shape& open(const Shape& shape) {
    if (!opened_.insert(shape.table.id).second) return shape;
    if (opened_.size() == 1) prefer_indexes(parts_.main);
    parts_.main.query(fmt::format("LOCK TABLE {} IN ACCESS SHARE MODE", shape.own_rows()));
    const auto& leaves = parts_.capture.sighting(shape.table.id)->layout.leaves;
    const Result intact = parts_.main.query_often(
        R"(
        SELECT count(*) FILTER (WHERE relfilenode = pg_relation_filenode(oid) AND oid = ANY ($2::oid[])), count(*) FROM pg_class
        WHERE relkind = 'r' AND oid = ANY (array(SELECT relid::oid FROM pg_partition_tree($1::regclass)) || $1::regclass::oid))",
        {shape.name(),
         "{" + list(leaves.size(), ",", [&](size_t i) { return std::to_string(leaves[i]); }) + "}"});
    if (intact.first().id(0) != leaves.size() || intact.first().id(1) != leaves.size())
      throw Interrupted(fmt::format("{} was truncated or altered during a scan", shape.table.name));
    return shape;
  }

  Parts parts_;
  Scope scope_;
  Horizon horizon_;
  Token last_scan_;
  Position start_;
  Stretch stretch_;
  std::set<TableId> opened_;
};

}  // namespace

std::unique_ptr<Snapshot> open_snapshot(const Parts& parts, Token last_scan) {
  constexpr int most_tries = 5;
  for (int tries = 0; tries < most_tries; ++tries) {
    {
      Scope reading(parts.main, Scope::snapshot);
      Horizon horizon = read_horizon(parts.main);
      Position start = parts.wal.position_of(last_scan);
      parts.capture.refresh();
      if (parts.capture.look())
        return std::make_unique<PostgresSnapshot>(parts, std::move(reading), std::move(horizon), last_scan,
                                                  std::move(start));
    }
    Scope mending(parts.main, Scope::write);
    parts.capture.verify();
    mending.commit();
  }
  throw Error(Remedy::try_later, fmt::format("{}: its schema keeps changing", parts.main.address()),
              "Nothing is lost. Run again when the migration is over.");
}

}  // namespace packmule::postgres
