// There is one writer at a time, so the end of the log as a read transaction sees it is always a commit.
#include "databases/sqlite/key_counter.hpp"
#include "databases/sqlite/reader.hpp"
#include "databases/sqlite/records.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "databases/sqlite/views.hpp"

namespace packmule::sqlite {
namespace {

class SqliteSnapshot final : public Snapshot {
 public:
  SqliteSnapshot(Connection& connection, Capture& capture, Scope scope, Token last_scan)
      : connection_(connection),
        capture_(capture),
        scope_(std::move(scope)),
        log_(connection, capture, last_scan),
        end_(log_.end()) {}

  bool may_have_changes() override { return end_ > log_.start(); }
  bool passed_over_entries() override { return may_have_changes(); }
  std::map<TableId, Gap> gaps() override { return log_.gaps(); }

  void read_log(const std::function<void(const LogEntry&)>& visit) override {
    null_keys_.merge(log_.read(visit));
  }

  void fetch(const Table& table, const Rows& keys, const Found& visit) override {
    const Shape& shape = *capture_.find(table.id);
    Reader(connection_, shape, shape.name()).fetch(keys, visit);
  }

  void read_table(const Table& table, const std::function<void(const Rows&)>& visit) override {
    const Shape* known = capture_.find(table.id);
    read_whole_table(connection_,
                     known != nullptr ? *known : Shape(table, read_schema(connection_, table.name)), visit);
  }

  std::optional<std::string> record(std::string_view name) override { return read_record(connection_, name); }

  int64_t key_counter(const Table& table, ColumnIndex column) override { return highest_key(table, column); }
  int64_t highest_key(const Table& table, ColumnIndex) override {
    return sqlite::highest_key(connection_, table);
  }

  void hold(TableId) override {}

  void commit(Token token, const Records& records) override {
    scope_.commit();
    Scope writing(connection_, Scope::write);
    add_token(connection_, token, end_);
    for (const auto& [name, value] : records) write_record(connection_, name, value);
    capture_.note_null_keys(null_keys_);
    writing.commit();
  }

 private:
  Connection& connection_;
  Capture& capture_;
  Scope scope_;
  UndoLog log_;
  int64_t end_;
  std::set<TableId> null_keys_;
};

}  // namespace

std::unique_ptr<Snapshot> open_snapshot(Connection& connection, Capture& capture, Token last_scan) {
  constexpr int most_tries = 5;
  for (int tries = 0; tries < most_tries; ++tries) {
    if (Scope reading(connection, Scope::read); capture.refresh(), capture.is_verified()) {
      return std::make_unique<SqliteSnapshot>(connection, capture, std::move(reading), last_scan);
    }
    CaptureChange(connection, capture).commit();
  }
  throw Error(Remedy::try_later, fmt::format("{}: its schema keeps changing", connection.path()),
              "Nothing is lost. Run again when the migration is over.");
}

}  // namespace packmule::sqlite
