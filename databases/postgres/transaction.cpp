#include "databases/postgres/conflict_log.hpp"
#include "databases/postgres/foreign_keys.hpp"
#include "databases/postgres/provide.hpp"
#include "databases/postgres/reader.hpp"
#include "databases/postgres/records.hpp"
#include "databases/postgres/script.hpp"
#include "databases/postgres/sequences.hpp"
#include "databases/postgres/trials.hpp"
#include "databases/postgres/views.hpp"
#include "databases/troubles.hpp"

namespace packmule::postgres {
namespace {

class PostgresTransaction final : public Transaction {
 public:
  PostgresTransaction(const Parts& parts, Token last_scan)
      : parts_(parts),
        main_(parts.main),
        scope_(main_, Scope::hopeful_write),
        last_scan_(last_scan),
        start_(parts.wal.position_of(last_scan)),
        notes_(main_, parts.wal.secret()) {
    // An agent that was killed, or cut off, may have a commit under way. Ours must see it.
    main_.query_often("SELECT FROM packmule.site WHERE name = $1 FOR UPDATE", {owner_record});
    parts.capture.refresh();
    parts.capture.verify();
    main_.query("SET LOCAL session_replication_role = replica");
    prefer_indexes(main_);
  }

  void read_log(const std::function<void(const LogEntry&)>& visit) override {
    const Horizon horizon = read_horizon(parts_.side);
    if (!parts_.wal.is_quiet(last_scan_, horizon)) parts_.wal.read(parts_.side, start_, horizon, visit);
    read_to_ = horizon.visible;
  }

  bool log_has_grown() override {
    return !parts_.wal.adds_nothing(read_to_, read_horizon(parts_.side).visible);
  }

  void fetch(const Table& table, const Rows& keys, const Found& visit) override {
    open(table).fetch(keys, visit);
  }

  void read_table(const Table& table, const std::function<void(const Rows&)>& visit) override {
    read_whole_table(main_, shape_of(table), visit);
  }

  std::optional<std::string> record(std::string_view name) override { return read_record(main_, name); }

  bool is_created(TableId table) override { return parts_.capture.source_of(table) == Source::created; }

  Table provide(const TableDefinition& definition, const std::optional<Provided>& earlier,
                const Provision& provision) override {
    may_add_extensions_ = true;
    return provider_.provide(definition, earlier, provision);
  }

  bool run_script(const std::string& sql) override {
    finish_tables();
    notes_.announce(Table(), Origin());
    may_add_extensions_ = true;
    return postgres::run_script(main_, parts_.capture, sql);
  }

  void complete(const Table& table, Rows& rows) override {
    complete_rows(parts_.side, shape_of(table), rows);
  }

  void convert(const Table& table, const Rows& rows, Rows& stored) override {
    convert_rows(parts_.side, shape_of(table), rows, stored);
  }

  bool logs_writes() const override { return true; }

  void log(const LogEntry& entry) override {
    notes_.add({entry.table, Before::named, entry.row, entry.arrival});
  }

  void log_as_written(const Table& table, Row before) override {
    notes_.add({&table, Before::present, before});
  }

  void write(const Table& table, const Changes& changes, Origin origin) override {
    const Sighting* sighting = parts_.capture.sighting(table.id);
    may_fire_triggers_ = may_fire_triggers_ || (sighting != nullptr && sighting->has_replica_triggers);
    if (notes_.has_entries())
      foreign_keys_.try_emplace(table.id, main_, parts_.capture, shape_of(table))
          .first->second.watch(changes, open(table));
    open(table).write(changes, origin);
  }

  std::optional<StuckRow> place_waiting_rows() override {
    for (auto& [id, table] : tables_) {
      if (auto stuck = table.place_waiting_rows()) return stuck;
    }
    return std::nullopt;
  }

  std::vector<BrokenReference> broken_references() override {
    std::vector<BrokenReference> broken;
    for (auto& [id, keys] : foreign_keys_) keys.find_broken(broken);
    return broken;
  }

  int64_t key_counter(const Table& table, ColumnIndex column) override {
    return read_counter(main_, shape_of(table).columns[column]);
  }

  int64_t highest_key(const Table& table, ColumnIndex column) override {
    if (tables_.contains(table.id)) open(table).need_key();
    return postgres::highest_key(main_, shape_of(table).schema, shape_of(table).columns[column]);
  }

  void set_key_counter(const Table& table, ColumnIndex column, int64_t counter) override {
    raise_counter(main_, shape_of(table).columns[column], counter);
  }

  bool take_conflict(int64_t id, const std::function<void(const Conflict&)>& visit) override {
    return take_from_conflict_log(main_, id, visit);
  }

  void add_conflict(const Conflict& conflict) override {
    if (!conflicts_) conflicts_.emplace(main_);
    conflicts_->add(conflict);
  }

  void put_record(std::string_view name, Bytes value) override { write_record(main_, name, value); }

  void commit() override {
    finish_tables();
    notes_.flush();
    if (may_add_extensions_) parts_.side.renew();
    notes_.needs_scan() || may_fire_triggers_ ? scope_.commit() : parts_.wal.commit_quietly(scope_, main_);
  }

 private:
  void finish_tables() {
    ensure(!place_waiting_rows(), "no row is left waiting at a commit");
    if (conflicts_) conflicts_->flush();
    for (auto& [id, table] : tables_) table.close();
    tables_.clear();
    provider_.finish();
  }

  const Shape& shape_of(const Table& table) { return *parts_.capture.find(table.id); }

  OpenTable& open(const Table& table) {
    return tables_.try_emplace(table.id, main_, shape_of(table), notes_).first->second;
  }

  Parts parts_;
  Connection& main_;
  Scope scope_;
  Token last_scan_;
  Position start_;
  Visible read_to_;
  NoteWriter notes_;
  Provider provider_{main_, parts_.capture, notes_};
  std::map<TableId, OpenTable> tables_;
  std::map<TableId, ForeignKeys> foreign_keys_;
  std::optional<ConflictWriter> conflicts_;
  bool may_fire_triggers_ = false;
  bool may_add_extensions_ = false;
};

}  // namespace

std::unique_ptr<Transaction> open_transaction(const Parts& parts, Token last_scan) {
  return std::make_unique<PostgresTransaction>(parts, last_scan);
}

}  // namespace packmule::postgres
