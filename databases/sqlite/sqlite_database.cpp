#include "databases/sqlite/sqlite_database.hpp"

#include <filesystem>
#include <utility>

#include "databases/sqlite/blueprint.hpp"
#include "databases/sqlite/conflict_log.hpp"
#include "databases/sqlite/describe.hpp"
#include "databases/sqlite/filter.hpp"
#include "databases/sqlite/indexes.hpp"
#include "databases/sqlite/join.hpp"
#include "databases/sqlite/key_counter.hpp"
#include "databases/sqlite/outline.hpp"
#include "databases/sqlite/records.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "databases/sqlite/views.hpp"
#include "databases/sqlite/where.hpp"
#include "databases/troubles.hpp"

namespace packmule::sqlite {
namespace {

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(const std::string& path, const DatabaseOptions& options, bool is_new)
      : connection_(path, is_new, options.busy_timeout) {
    connection_.configure(SQLITE_DBCONFIG_ENABLE_TRIGGER, false);
    connection_.configure(SQLITE_DBCONFIG_ENABLE_FKEY, false);
    if (is_new) connection_.execute("PRAGMA journal_mode = WAL");
    // With a rollback journal, only EXTRA makes a commit outlast a power cut. In WAL mode it is the same as
    // FULL.
    connection_.execute("PRAGMA synchronous = EXTRA");
    connection_.size_cache();
    attach_scratch(connection_);
  }

  std::optional<Owner> owner() override {
    if (!is_installed()) return std::nullopt;
    require_known_format(connection_.path(), read_record_as<uint64_t>(connection_, format_record));
    return read_record_as<Owner>(connection_, owner_record);
  }

  void install(const Owner& owner) override {
    Scope scope(connection_, Scope::write);
    create_records(connection_);
    create_log(connection_);
    empty_log(connection_, owner.first_token);
    create_conflict_log(connection_);
    write_record(connection_, format_record, to_bytes(tables_format));
    write_record(connection_, owner_record, to_bytes(owner));
    capture_.forget();
    capture_.keep_verified();
    scope.commit();
  }

  void uninstall() override {
    Scope scope(connection_, Scope::write);
    match_indexes(connection_, {});
    remove_all_of_ours(connection_);
    scope.commit();
  }

  std::vector<std::string> table_names() override { return list_tables(connection_); }

  std::optional<Description> describe(std::string_view table) override {
    capture_.refresh();
    return describe_table(connection_, capture_, table);
  }

  bool holds_rows(std::string_view table) override {
    return connection_.any("SELECT 1 FROM pragma_table_info(?, 'main')", table) &&
           connection_.any("SELECT 1 FROM main." + quote(table));
  }

  std::vector<ForeignKey> foreign_keys(const Table& table) override {
    return read_foreign_keys(connection_, table.name);
  }

  Blueprint blueprint(const Table& table, const std::vector<ColumnIndex>& columns,
                      const std::vector<ForeignKey>& foreign_keys) override {
    const Shape shape = shape_of(table);
    Blueprint blueprint = make_blueprint(shape, columns, foreign_keys);
    blueprint.outline = make_outline(connection_, shape, columns, foreign_keys);
    return blueprint;
  }

  std::unique_ptr<Filter> filter(const Table& table, const Criteria& criteria) override {
    return make_filter(connection_, shape_of(table), criteria);
  }

  std::unique_ptr<Join> join(const Joining& joining) override {
    return make_join(connection_, shape_of(joining.follower), shape_of(joining.followed), joining);
  }

  std::vector<std::string> check_where(const Table& table, const std::string& where) override {
    return sqlite::check_where(connection_, shape_of(table), where);
  }

  void check_join(const Joining& joining) override {
    sqlite::check_join(connection_, shape_of(joining.follower), shape_of(joining.followed), joining);
  }

  uint64_t count(const Table& table, const std::string& where) override {
    const auto sql = fmt::format("SELECT count(*) FROM main.{}{}", quote(table.name),
                                 where.empty() ? "" : " WHERE " + enclose(where));
    return static_cast<uint64_t>(connection_.integer(sql));
  }

  void capture(const std::vector<WantedTable>& tables) override {
    CaptureChange change(connection_, capture_);
    capture_.want(tables);
    match_indexes(connection_, tables);
    // An agent that is running reads the list of tables again only when the schema has changed.
    connection_.execute("CREATE TABLE main.packmule_trial (x)");
    connection_.execute("DROP TABLE main.packmule_trial");
    capture_.keep_verified();
    change.commit();
  }

  std::optional<std::string> record(std::string_view name) override { return read_record(connection_, name); }
  int64_t key_counter(const Table& table, ColumnIndex column) override { return highest_key(table, column); }
  int64_t highest_key(const Table& table, ColumnIndex) override {
    return sqlite::highest_key(connection_, table);
  }

  std::vector<Table> captured() override {
    capture_.refresh();
    return capture_.tables();
  }

  void lift_capture() override {
    Scope scope(connection_, Scope::write);
    capture_.verify();
    capture_.lift_all();
    scope.commit();
  }

  bool has_new_commits() override {
    const int64_t version = connection_.integer("PRAGMA data_version");
    return std::exchange(data_version_, version) != version;
  }

  std::unique_ptr<Snapshot> snapshot(Token last_scan) override {
    require_token(connection_, last_scan);
    return open_snapshot(connection_, capture_, last_scan);
  }
  std::unique_ptr<Transaction> begin(Token last_scan) override {
    require_token(connection_, last_scan);
    return open_transaction(connection_, capture_, last_scan);
  }
  void trim(Token last_scan) override { trim_log(connection_, last_scan); }
  Bookmarks bookmarks() override { return {read_tokens(connection_), true}; }

  void restart_log(Token token) override {
    capture_.forget();  // Another database may have the same version of its schema.
    CaptureChange change(connection_, capture_);
    empty_log(connection_, token);
    for (const Table& table : capture_.tables()) log_gap(connection_, table.id);
    change.commit();
  }

  void read_conflicts(const std::function<void(const Conflict&)>& visit) override {
    read_conflict_log(connection_, visit);
  }
  std::vector<std::pair<std::string, uint64_t>> count_conflicts() override {
    return count_conflict_log(connection_);
  }

  std::vector<Error> troubles() override { return capture_.troubles(); }

  std::optional<uint64_t> log_held() override { return std::nullopt; }

  void check() override {
    const Scope trial(connection_, Scope::write);
    connection_.execute("CREATE TABLE main.packmule_trial (x)");
  }

 private:
  bool is_installed() { return connection_.any("SELECT 1 FROM pragma_table_info('packmule_site', 'main')"); }

  Shape shape_of(const Table& table) {
    const Shape* known = table.id ? capture_.find(table.id) : nullptr;
    return known != nullptr ? *known : Shape(table, read_schema(connection_, table.name));
  }

  Connection connection_;
  Capture capture_{connection_};
  int64_t data_version_ = -1;
};

}  // namespace

std::unique_ptr<Database> open(const std::string& path, const DatabaseOptions& options) {
  std::error_code failure;
  const bool is_missing = !std::filesystem::exists(path, failure) && !failure;
  if (is_missing && !options.create) {
    throw Error(Remedy::person, fmt::format("there is no database at {}", path),
                "Nothing was changed. Check the path; a site keeps it in its site.toml.");
  }
  return std::make_unique<SqliteDatabase>(path, options, is_missing);
}

}  // namespace packmule::sqlite
