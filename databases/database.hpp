// A database moves rows by the thousand and decides nothing. Routing, netting and conflict rules are written
// once, above this interface, and all SQL text lies below it.
//
// Every call throws `Error`: `try_later` if the database is busy or full, `hold_link` if it refuses a
// statement, and `person` for the rest.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/changes.hpp"
#include "model/conflict.hpp"
#include "model/definition.hpp"

namespace packmule {

/// A transaction or a snapshot was undone by what went on beside it, and may well succeed if it starts again.
class Interrupted : public Error {
 public:
  explicit Interrupted(const std::string& cause)
      : Error(Remedy::try_later, cause, "Nothing is lost. Run again later.") {}
};

/// The log cannot tell what has changed since the last scan: something was restored, or the log was lost.
class OutOfStep : public Error {
 public:
  explicit OutOfStep(const std::string& cause)
      : Error(Remedy::try_later, cause, "Nothing is lost. `packmule run` mends it: see docs/runbook.md.") {}
};

/// Runs work that begins its own transaction or snapshot, a few times over if it must.
auto retrying(const auto& work) {
  for (int tries_left = 7;; --tries_left) {
    try {
      return work();
    } catch (const Interrupted&) {
      if (tries_left == 0) throw;
    }
  }
}

/// What an entry of the log tells of a row as it was before a change.
enum class Before : uint8_t {
  updated,  ///< Its image. But a trigger may update a new row before the insert is logged, so an `absent` may
            ///< follow.
  present,  ///< Its image, and it was there.
  absent,   ///< Only its key: it was not there.
  named,    ///< Only its key: an apply named it, and whatever that changed has an entry of its own.
  last = named
};

/// Why a row was touched by an apply.
struct Arrival {
  LinkId link;          ///< None for the application's own changes.
  BatchNumber base;     ///< Of the child's batch that named the row.
  bool settle = false;  ///< A parent must send the row settled; a child must ask for that.

  static auto fields(auto& self) { return std::tie(self.link, self.base, self.settle); }
};

struct LogEntry {
  const Table* table = nullptr;
  Before before{};
  Row row;
  Arrival arrival;
  std::optional<Row> after;  ///< What the change left, where the log tells that.
  uint64_t commit = 0;       ///< Counts the transactions from 1, where the log shows them.
};

/// Whose writes these are.
struct Origin {
  LinkId link;             ///< None for the site's own.
  bool is_relayed = true;  ///< Another link may be owed them.
};

/// The entry to log before writing the row with this key, which may not exist.
inline LogEntry entry_before(const Table& table, Row key, Row current, Arrival arrival) {
  return exists(current) ? LogEntry{&table, Before::present, current, arrival}
                         : LogEntry{&table, Before::absent, table.key(key), arrival};
}

/// Which rows a subscription to a table may cover, in the database's own SQL. Either part may be empty.
struct Criteria {
  std::string where;
  std::string subscribe_by;
  std::vector<std::string> reads;  ///< The tables that subqueries in `where` read.

  auto operator<=>(const Criteria&) const = default;
  static auto fields(auto& self) { return std::tie(self.where, self.subscribe_by, self.reads); }
};

/// Criteria, ready to be tried on rows that need not be in the table. Subqueries read the snapshot or the
/// transaction that is open.
class Filter {
 public:
  virtual ~Filter() = default;
  /// Gives each row a text label for its subscribe-by value (an empty one if there is no such column), equal
  /// for values that the database holds equal. A row that fails the WHERE, or does not exist, gets none.
  virtual void label(const Rows& rows, Rows& labels) = 0;
  /// The label of the rows that a subscription to this value covers.
  virtual std::string label_of(std::string_view value) = 0;
};

/// How the rows of a table follow those of another, or of their own.
struct Follows {
  std::string table;
  std::string on;  ///< In the database's own SQL. If it is empty, the columns are equated.
  std::vector<std::string> columns;
  std::vector<std::string> their_columns;

  bool operator==(const Follows&) const = default;
  static auto fields(auto& self) { return std::tie(self.table, self.on, self.columns, self.their_columns); }
};

/// What `on` calls the table that is followed: by its name, unless that is the follower's too.
std::string followed_alias(const std::string& follower, const std::string& followed);

enum class Toward { followed, followers };

struct Joining {
  const Table& follower;
  const Table& followed;
  Follows follows;
  Toward toward{};
  std::vector<ColumnIndex> columns;  ///< To read of the rows that are found.

  std::string alias_of(Toward side) const;
  std::string found_alias() const { return alias_of(toward); }
  std::string given_alias() const {
    return alias_of(toward == Toward::followed ? Toward::followers : Toward::followed);
  }
};

/// Finds what rows match, in the snapshot or the transaction that is open. The rows need not be in their
/// table.
class Join {
 public:
  /// Some matches, each with the index of the row that it matches. It may use the database, but not this
  /// join.
  using Visit = std::function<void(std::span<const size_t> sources, const Rows& found)>;

  virtual ~Join() = default;
  virtual void each(const Rows& rows, const Visit& visit) = 0;
};

/// The small things that can be read at any time.
class Ledger {
 public:
  virtual ~Ledger() = default;
  /// One of packmule's own records, which commit together with rows.
  virtual std::optional<std::string> record(std::string_view name) = 0;
  /// For a counted column: the key that the database would count on from.
  virtual int64_t key_counter(const Table& table, ColumnIndex column) = 0;
  /// The same, or the highest key in the rows that the counter feeds, if that is higher.
  virtual int64_t highest_key(const Table& table, ColumnIndex column) = 0;
};

/// One consistent state of the database, and the log that leads to it from the last scan.
class View : public Ledger {
 public:
  /// `found` has a row for each key from `first` on. Those that the table lacks do not exist.
  using Found = std::function<void(size_t first, const Rows& found)>;

  /// Committed changes only, and those of each row in order.
  virtual void read_log(const std::function<void(const LogEntry&)>& visit) = 0;
  /// Looks up the key at the start of each of `keys`, exactly, in as many steps as memory needs. In a
  /// transaction, the rows are locked and `visit` may write.
  virtual void fetch(const Table& table, const Rows& keys, const Found& visit) = 0;
  /// In the order of the key. `visit` may log, and use filters that have no subquery, and nothing else of the
  /// database.
  virtual void read_table(const Table& table, const std::function<void(const Rows&)>& visit) = 0;
};

/// Records of packmule's own, by name.
using Records = std::map<std::string, std::string>;

/// Writers go on while it lasts, where the engine lets them.
class Snapshot : public View {
 public:
  virtual bool may_have_changes() = 0;
  /// Whether the log held entries that `read_log` passed over, which only a new token puts behind us.
  virtual bool passed_over_entries() = 0;
  /// The tables that have changed in ways that the log does not tell. Known once that has been read.
  virtual std::map<TableId, Gap> gaps() = 0;
  /// Keeps a table as the snapshot shows it, for joins and subqueries.
  virtual void hold(TableId table) = 0;
  /// Ends the snapshot, and durably names the end of its log, so that a later scan can start there. The
  /// records are written with the token, or not at all.
  virtual void commit(Token token, const Records& records = {}) = 0;
};

/// A row that breaks a constraint although the whole batch has been written.
struct StuckRow {
  Table table;
  std::string reason;  ///< The constraint, with no value in it.
  Rows row;
  Rows obstacle;          ///< A row that holds one of its unique values, if that is the trouble.
  bool same_key = false;  ///< The obstacle has a key that is spelled otherwise, but counts as the same.
};

/// A foreign key that is broken by a row that was written. The tables last as long as the transaction.
struct BrokenReference {
  const Table* table = nullptr;
  Rows key;
  std::string reason;       ///< With no value in it but that key.
  bool has_action = false;  ///< The row is gone or changed, and the foreign key says what follows for those
                            ///< that refer to it.
  const Table* referrer = nullptr;  ///< If it is captured.
  Rows images;                      ///< Of one referring row: as it is, and as the action would leave it.
};

/// A table that has been provided before.
struct Provided {
  TableId table;
  std::vector<std::string> dropped;  ///< Columns that the parent no longer sends.
  std::vector<std::pair<std::string, std::string>> renamed;
  bool was_withdrawn = false;
};

/// What a child agreed to when it joined.
struct Provision {
  bool adopts = false;      ///< Rows that a table holds already are not logged.
  bool allows_sql = false;  ///< A definition may have the database run code.
};

/// Holds off other writers of the rows that it touches, and rolls back unless committed. It enforces no
/// foreign key by itself.
class Transaction : public View {
 public:
  /// Whether packmule created it, so that its columns follow the parent's.
  virtual bool is_created(TableId table) = 0;
  /// Creates the table if it is missing, and captures it. Rows that it held already count as new local
  /// inserts, unless the child adopts them.
  /// One that packmule created gains and loses columns with the definition. Any other may lack some. Nothing
  /// may have been written yet.
  virtual Table provide(const TableDefinition& definition, const std::optional<Provided>& earlier,
                        const Provision& provision = {}) = 0;
  /// Runs statements as the application would: its triggers fire, and the writes are the site's own. None of
  /// them can end the transaction or outlast it. Only `put_record` and `commit` may follow. Returns whether
  /// it may have changed rows of a replicated table.
  virtual bool run_script(const std::string& sql) = 0;
  /// Gives absent values their defaults and computes generated ones, as writing the rows would.
  virtual void complete(const Table& table, Rows& rows) = 0;
  /// Sets `stored` to each value as its column would keep it, or absent if the column would refuse it.
  virtual void convert(const Table& table, const Rows& rows, Rows& stored) = 0;

  /// Whether `write` puts its changes in the log. If not, the log has only what `log` is told.
  virtual bool logs_writes() const = 0;
  /// Whether `read_log` may now show commits that it did not show the last time.
  virtual bool log_has_grown() = 0;
  virtual void log(const LogEntry& entry) = 0;
  /// Logs a row as if the application had changed it from this image to what it is.
  virtual void log_as_written(const Table& table, Row before) = 0;
  /// At most one change for each key. An insert or a settled row replaces the row with its key, and an update
  /// of a missing row does nothing. A row that breaks a constraint waits outside the table, where `fetch` and
  /// `write` still find it, so that rows can swap unique values.
  virtual void write(const Table& table, const Changes& changes, Origin origin) = 0;
  /// Moves waiting rows into their tables, up to one that will not go. None may be left at `commit`.
  virtual std::optional<StuckRow> place_waiting_rows() = 0;
  /// Some of what the logged writes have broken, if they have broken anything.
  virtual std::vector<BrokenReference> broken_references() = 0;
  virtual void set_key_counter(const Table& table, ColumnIndex column, int64_t counter) = 0;
  virtual void add_conflict(const Conflict& conflict) = 0;
  /// Shows an entry of the conflict log and removes it. False if there is none.
  virtual bool take_conflict(int64_t id, const std::function<void(const Conflict&)>& visit) = 0;
  virtual void put_record(std::string_view name, Bytes value) = 0;
  virtual void commit() = 0;
};

/// A table of the application's, as a publication would find it.
struct Description {
  Table table;               ///< With an id if it is captured.
  std::string obstacle;      ///< Why it cannot be published, if it cannot.
  bool is_provided = false;  ///< By a parent, which then decides on its keys.
  bool generates_keys = false;
  std::string alteration;  ///< What must be done to the table for it to have key blocks, if anything.
  std::vector<std::string> narrow_columns;  ///< Of any table, that must be widened for that.
  std::string key_obstacle;                 ///< Why it can have no key blocks, if it cannot.
};

/// What the names of our own indexes start with.
constexpr std::string_view own_index_prefix = "packmule_follows_";

/// One of the things that are wanted of a table.
struct WantedTable {
  std::string name;
  bool key_blocks = false;  ///< If it generates keys.
  bool is_only_watched = false;
  std::vector<std::string> index;

  std::string index_name() const;
};

/// Whose database this is.
struct Owner {
  std::string site;
  Token first_token;

  bool operator==(const Owner&) const = default;
  static auto fields(auto& self) { return std::tie(self.site, self.first_token); }
};

/// Where a scan could start.
struct Bookmarks {
  std::vector<Token> tokens;
  bool is_log_whole = false;  ///< It still holds every change after them.
};

/// At most one snapshot or transaction is open at a time. Calls that change the database are made outside
/// them.
class Database : public Ledger {
 public:
  virtual std::optional<Owner> owner() = 0;
  /// Adds packmule's tables. The first scan starts at the owner's token.
  virtual void install(const Owner& owner) = 0;
  virtual void uninstall() = 0;

  /// The application's tables, and whatever else a user might take for one.
  virtual std::vector<std::string> table_names() = 0;
  virtual std::optional<Description> describe(std::string_view table) = 0;
  virtual bool holds_rows(std::string_view table) = 0;
  virtual std::vector<ForeignKey> foreign_keys(const Table& table) = 0;
  /// For a child that gets these columns and foreign keys, and must learn of no others. Throws if the columns
  /// cannot stand alone.
  virtual Blueprint blueprint(const Table& table, const std::vector<ColumnIndex>& columns,
                              const std::vector<ForeignKey>& foreign_keys) = 0;
  virtual std::unique_ptr<Filter> filter(const Table& table, const Criteria& criteria) = 0;
  virtual std::unique_ptr<Join> join(const Joining& joining) = 0;
  /// These two throw for SQL that is wrong, or that changes alone cannot keep true. The first returns the
  /// tables that subqueries read.
  virtual std::vector<std::string> check_where(const Table& table, const std::string& where) = 0;
  virtual void check_join(const Joining& joining) = 0;
  /// How many rows pass a WHERE now. Throws if it fails on one.
  virtual uint64_t count(const Table& table, const std::string& where) = 0;

  /// Captures these tables from now on, beside those that a parent provided, and no others. All or nothing.
  virtual void capture(const std::vector<WantedTable>& tables) = 0;
  /// As of the last snapshot or transaction, each of which brings capture in line with the schema.
  virtual std::vector<Table> captured() = 0;
  /// Until the next of those, nothing of ours stands in the way of a migration. What is written meanwhile
  /// makes a gap.
  virtual void lift_capture() = 0;

  /// Whether another program has committed anything since this was last asked. Cheap enough to ask often.
  virtual bool has_new_commits() = 0;
  /// Both throw `OutOfStep`, before all else, unless the log is whole and has the token of the last scan.
  /// They also throw if capture cannot be mended.
  virtual std::unique_ptr<Snapshot> snapshot(Token last_scan) = 0;
  virtual std::unique_ptr<Transaction> begin(Token last_scan) = 0;
  /// Forgets the log up to this token, and every other token.
  virtual void trim(Token last_scan) = 0;
  virtual Bookmarks bookmarks() = 0;
  /// Begins the log afresh. This token becomes the only one, and names the present; a snapshot from it has a
  /// gap in every table. If it is cut short, the old tokens stay, and the log is as it was or no longer
  /// whole.
  virtual void restart_log(Token token) = 0;

  virtual void read_conflicts(const std::function<void(const Conflict&)>& visit) = 0;
  /// For each link that has any, by its name.
  virtual std::vector<std::pair<std::string, uint64_t>> count_conflicts() = 0;

  /// Rows that scans had to pass over and that are still there. Cheap.
  virtual std::vector<Error> troubles() = 0;
  /// How many bytes of its own log the server keeps for us, if it keeps any.
  virtual std::optional<uint64_t> log_held() = 0;
  /// Tests the settings, and that we may write.
  virtual void check() = 0;
};

struct DatabaseOptions {
  bool create = false;
  Duration busy_timeout{5};
};

/// The form of a DATABASE that still works from cron, and that holds no password. A relative path starts at
/// `folder`.
std::string lasting_address(const std::string& typed, const std::string& folder = ".");
bool holds_password(const std::string& typed);
std::unique_ptr<Database> open_database(const std::string& address, const DatabaseOptions& options);

}  // namespace packmule
