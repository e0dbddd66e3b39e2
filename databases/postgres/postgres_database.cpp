#include "databases/postgres/postgres_database.hpp"

#include <fmt/core.h>

#include <utility>

#include "databases/postgres/blueprint.hpp"
#include "databases/postgres/conflict_log.hpp"
#include "databases/postgres/describe.hpp"
#include "databases/postgres/filter.hpp"
#include "databases/postgres/indexes.hpp"
#include "databases/postgres/join.hpp"
#include "databases/postgres/outline.hpp"
#include "databases/postgres/records.hpp"
#include "databases/postgres/requirements.hpp"
#include "databases/postgres/sequences.hpp"
#include "databases/postgres/views.hpp"
#include "databases/postgres/where.hpp"
#include "databases/sql.hpp"
#include "databases/troubles.hpp"

namespace packmule::postgres {
namespace {

using Instant = std::chrono::steady_clock::time_point;

class PostgresDatabase final : public Database {
 public:
  PostgresDatabase(const std::string& address, const DatabaseOptions& options)
      : main_(address, options.busy_timeout), side_(address, options.busy_timeout) {}

  std::optional<Owner> owner() override {
    if (!is_installed()) return std::nullopt;
    require_known_format(main_.address(), read_record_as<uint64_t>(main_, format_record));
    return read_record_as<Owner>(main_, owner_record);
  }

  void install(const Owner& owner) override {
    drop_slot(main_);
    Scope scope(main_, Scope::write);
    main_.query("CREATE SCHEMA packmule");
    create_records(main_);
    create_conflict_log(main_);
    wal_.create_tokens();
    wal_.create_publication();
    write_record(main_, format_record, to_bytes(tables_format));
    write_record(main_, owner_record, to_bytes(owner));
    scope.commit();
    try {
      capture_.refresh();
      wal_.start(owner.first_token, false);
    } catch (const Error& error) {
      uninstall();
      throw Error(error.remedy(), error.about("cannot create the slot").what(),
                  "Nothing was changed. It must wait for every transaction that is writing, so try again "
                  "when none is open for long.");
    }
  }

  void uninstall() override {
    Scope scope(main_, Scope::write);
    capture_.refresh();
    capture_.release_all();
    match_indexes(main_, {});
    main_.query("DROP PUBLICATION IF EXISTS packmule");
    main_.query("DROP TABLE IF EXISTS packmule.site, packmule.tokens, packmule.conflicts");
    main_.query("DROP SCHEMA packmule");
    retrying([&] {
      drop_slot(side_);
    });  // Before the commit, since a slot that nothing names would fill the disk.
    scope.commit();
  }

  std::vector<std::string> table_names() override { return list_tables(main_); }

  std::optional<Description> describe(std::string_view table) override {
    capture_.refresh();
    return describe_table(main_, capture_, table);
  }

  bool holds_rows(std::string_view table) override {
    const auto found = find_table(main_, table);
    return found && main_.any(fmt::format("SELECT FROM {} LIMIT 1", QualifiedName(found->name).sql()));
  }

  std::vector<ForeignKey> foreign_keys(const Table& table) override {
    std::vector<ForeignKey> keys;
    for (const Reference& reference : read_references(main_, shape_of(table).schema.id)) {
      if (reference.is_outgoing) keys.push_back(reference.key);
    }
    return keys;
  }

  Blueprint blueprint(const Table& table, const std::vector<ColumnIndex>& columns,
                      const std::vector<ForeignKey>& foreign_keys) override {
    const Shape shape = shape_of(table);
    Blueprint blueprint = make_blueprint(main_, shape, columns, foreign_keys);
    blueprint.outline = make_outline(main_, shape, columns, foreign_keys);
    return blueprint;
  }

  std::unique_ptr<Filter> filter(const Table& table, const Criteria& criteria) override {
    // The main connection is busy while a table is read, but only it has the rows that a subquery must see.
    return make_filter(criteria.reads.empty() ? side_ : main_, shape_of(table), criteria);
  }

  std::unique_ptr<Join> join(const Joining& joining) override {
    return make_join(main_, shape_of(joining.follower), shape_of(joining.followed), joining);
  }

  std::vector<std::string> check_where(const Table& table, const std::string& where) override {
    return postgres::check_where(main_, shape_of(table), where);
  }

  void check_join(const Joining& joining) override {
    postgres::check_join(main_, shape_of(joining.follower), shape_of(joining.followed), joining);
  }

  uint64_t count(const Table& table, const std::string& where) override {
    const Shape shape = shape_of(table);
    return main_
        .query(fmt::format("SELECT count(*) FROM {} WHERE {}", shape.own_rows(),
                           where.empty() ? "true" : enclose(where)))
        .first()
        .id(0);
  }

  void capture(const std::vector<WantedTable>& tables) override {
    retrying([&] {
      Scope scope(main_, Scope::write);
      capture_.refresh();
      capture_.want(tables);
      match_indexes(main_, tables);
      scope.commit();
    });
  }

  std::vector<Table> captured() override {
    capture_.refresh();
    return capture_.tables();
  }

  void lift_capture() override {}  // Nothing of ours is in a migration's way.

  std::optional<std::string> record(std::string_view name) override { return read_record(main_, name); }

  int64_t key_counter(const Table& table, ColumnIndex column) override {
    const TableSchema schema =
        read_schema(main_, table.name).value_or(TableSchema());  // It may have changed since the last pass.
    const ColumnSchema* live = schema.find(table.columns[column].name);
    return live == nullptr ? 0 : read_counter(main_, *live);
  }

  int64_t highest_key(const Table& table, ColumnIndex column) override {
    const Shape shape = shape_of(table);
    return postgres::highest_key(main_, shape.schema, shape.columns[column]);
  }

  // The server tells only that something has committed, anywhere. So that other work there does not keep us
  // reading its log, a scan that found nothing is followed by a rest ten times as long.
  bool has_new_commits() override {
    is_following_ = true;
    if (std::chrono::steady_clock::now() < rest_until_) return false;
    const Visible now = read_horizon(main_).visible;
    return !wal_.adds_nothing(std::exchange(last_seen_, now), now);
  }

  std::unique_ptr<Snapshot> snapshot(Token last_scan) override {
    scan_ = {last_scan, std::chrono::steady_clock::now()};
    return open_snapshot({main_, side_, capture_, wal_}, last_scan);
  }

  std::unique_ptr<Transaction> begin(Token last_scan) override {
    return open_transaction({main_, side_, capture_, wal_}, last_scan);
  }

  void trim(Token last_scan) override {
    const auto now = std::chrono::steady_clock::now();
    if (scan_.first == last_scan)
      rest_until_ = now + std::min<Instant::duration>(10 * (now - scan_.second), std::chrono::seconds(1));
    retrying([&] { wal_.trim(last_scan, is_following_); });
  }

  Bookmarks bookmarks() override { return wal_.bookmarks(); }

  void restart_log(Token token) override {
    check();  // This may be another server.
    retrying([&] { wal_.restart(token); });
  }

  void read_conflicts(const std::function<void(const Conflict&)>& visit) override {
    read_conflict_log(main_, visit);
  }

  std::vector<std::pair<std::string, uint64_t>> count_conflicts() override {
    return count_conflict_log(main_);
  }

  std::vector<Error> troubles() override { return find_hazards(main_); }

  std::optional<uint64_t> log_held() override {
    const auto slot = read_slot(main_);
    return slot ? std::optional(slot->bytes_held) : std::nullopt;
  }

  void check() override { check_requirements(main_, !read_slot(main_)); }

 private:
  bool is_installed() {
    return main_.any(
        "SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = 'packmule' AND "
        "relname = 'site'");
  }

  Shape shape_of(const Table& table) {
    const Shape* known = table.id ? capture_.find(table.id) : nullptr;
    return known != nullptr ? *known : Shape(table, read_schema(main_, table.name).value_or(TableSchema()));
  }

  Connection main_;
  Connection side_;
  Capture capture_{main_};
  Wal wal_{main_, side_, capture_};
  bool is_following_ = false;
  Visible last_seen_;
  std::pair<Token, Instant> scan_;  // Where the latest began, and when.
  Instant rest_until_;
};

}  // namespace

std::unique_ptr<Database> open(const std::string& address, const DatabaseOptions& options) {
  return std::make_unique<PostgresDatabase>(address, options);
}

}  // namespace packmule::postgres
