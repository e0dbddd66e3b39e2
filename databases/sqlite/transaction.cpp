#include <utility>

#include "databases/sqlite/affinity.hpp"
#include "databases/sqlite/blueprint.hpp"
#include "databases/sqlite/conflict_log.hpp"
#include "databases/sqlite/foreign_keys.hpp"
#include "databases/sqlite/key_counter.hpp"
#include "databases/sqlite/open_table.hpp"
#include "databases/sqlite/provide.hpp"
#include "databases/sqlite/records.hpp"
#include "databases/sqlite/script.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "databases/sqlite/user_triggers.hpp"
#include "databases/sqlite/views.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

class SqliteTransaction final : public Transaction {
 public:
  SqliteTransaction(Connection& connection, Capture& capture, Token last_scan)
      : connection_(connection),
        capture_(capture),
        change_(connection, capture),
        log_(connection, capture, last_scan),
        end_of_others_(log_.end()) {}

  void read_log(const std::function<void(const LogEntry&)>& visit) override {
    log_.read(visit);
    // What was written unseen must be scanned before it can be overwritten.
    if (!log_.gaps().empty())
      throw Error(Remedy::try_later, connection_.path() + ": a table was rebuilt during the pass",
                  "Nothing is lost. Run again.");
  }
  void fetch(const Table& table, const Rows& keys, const Found& visit) override {
    open(table).fetch(keys, visit);
  }
  void read_table(const Table& table, const std::function<void(const Rows&)>& visit) override {
    read_whole_table(connection_, *capture_.find(table.id), visit);
  }

  std::optional<std::string> record(std::string_view name) override { return read_record(connection_, name); }

  bool is_created(TableId table) override { return capture_.source_of(table) == Source::created; }

  Table provide(const TableDefinition& definition, const std::optional<Provided>& earlier,
                const Provision& provision) override {
    watched_.reset();  // Which of a trigger's writes are replicated may change now.
    return provide_table(connection_, capture_, definition, earlier, provision, after_rows_);
  }

  bool run_script(const std::string& sql) override {
    finish_tables();
    tables_.clear();
    return sqlite::run_script(connection_, capture_, sql);
  }

  void complete(const Table& table, Rows& rows) override { open(table).complete(rows); }
  void convert(const Table& table, const Rows& rows, Rows& stored) override {
    convert_rows(*capture_.find(table.id), rows, stored);
  }

  bool logs_writes() const override { return false; }
  bool log_has_grown() override { return false; }
  void log(const LogEntry& entry) override { log_.append(entry); }
  void log_as_written(const Table& table, Row before) override {
    log_.append({&table, Before::present, before});
  }

  void write(const Table& table, const Changes& changes, Origin origin) override {
    OpenTable& opened = open(table);
    // A parent's checks and a user's triggers may need the indexes.
    const bool is_unwatched =
        std::ranges::all_of(*watched_, [](const auto& each) { return each.second.empty(); });
    opened.write(changes, !origin.is_relayed && is_unwatched);
  }

  std::optional<StuckRow> place_waiting_rows() override {
    for (auto& [id, table] : tables_) {
      if (auto stuck = table.place_waiting_rows()) return stuck;
    }
    return std::nullopt;
  }

  // A cascade asks once for each of its levels, so the latest writes are searched first, and by themselves.
  std::vector<BrokenReference> broken_references() override {
    const int64_t start = std::exchange(searched_to_, log_.end());
    auto broken = broken_after(start);
    if (broken.empty() && start != end_of_others_) broken = broken_after(end_of_others_);
    return broken;
  }

  int64_t key_counter(const Table& table, ColumnIndex column) override { return highest_key(table, column); }
  int64_t highest_key(const Table& table, ColumnIndex) override {
    return sqlite::highest_key(connection_, table);
  }
  void set_key_counter(const Table& table, ColumnIndex, int64_t counter) override {
    sqlite::set_key_counter(connection_, table, counter);
  }

  bool take_conflict(int64_t id, const std::function<void(const Conflict&)>& visit) override {
    return take_from_conflict_log(connection_, id, visit);
  }

  void add_conflict(const Conflict& conflict) override {
    if (!conflicts_) conflicts_.emplace(connection_);
    conflicts_->add(conflict);
  }

  void put_record(std::string_view name, Bytes value) override { write_record(connection_, name, value); }

  void commit() override {
    finish_tables();
    change_.commit();
  }

 private:
  void finish_tables() {
    ensure(!place_waiting_rows(), "no row is left waiting at a commit");
    for (auto& [id, table] : tables_) table.close();
    for (const BuildStep& step : std::exchange(after_rows_, {})) build(connection_, step.sql);
  }

  std::vector<BrokenReference> broken_after(int64_t start) {
    std::vector<BrokenReference> broken;
    for (const auto& [id, table] : tables_)
      find_broken_references(connection_, capture_, *capture_.find(id), start, broken);
    return broken;
  }

  OpenTable& open(const Table& table) {
    if (!watched_) watched_ = copy_user_triggers(connection_, capture_);
    return tables_
        .try_emplace(table.id, connection_, *capture_.find(table.id), (*watched_)[lower_case(table.name)])
        .first->second;
  }

  Connection& connection_;
  Capture& capture_;
  CaptureChange change_;
  UndoLog log_;
  int64_t end_of_others_;
  int64_t searched_to_ = end_of_others_;
  std::optional<std::map<std::string, TriggerCopies>> watched_;
  std::map<TableId, OpenTable> tables_;
  std::optional<ConflictWriter> conflicts_;
  std::vector<BuildStep> after_rows_;
};

}  // namespace

std::unique_ptr<Transaction> open_transaction(Connection& connection, Capture& capture, Token last_scan) {
  return std::make_unique<SqliteTransaction>(connection, capture, last_scan);
}

}  // namespace packmule::sqlite
