#pragma once

#include <map>
#include <set>

#include "databases/captured.hpp"
#include "databases/database.hpp"
#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

/// The captured tables, and their triggers. Whatever changes them runs in the caller's write transaction.
class Capture {
 public:
  explicit Capture(Connection& connection) : connection_(connection) {}

  std::vector<Table> tables();
  /// Not one that is only watched.
  std::optional<Table> table_named(std::string_view name);
  Source source_of(TableId table);
  /// Lasts until the next `refresh`.
  const Shape* find(TableId table);

  /// Forgets what it has read, if the schema has changed since. Call it as a transaction begins.
  void refresh();
  /// The same, whatever the schema says: after a rollback its version may come round again.
  void forget();

  /// Whether the schema is the one that `verify` last saw.
  bool is_verified();
  /// Brings the tables and their triggers in line with the schema, and logs a gap where changes may have gone
  /// unseen.
  void verify();
  /// Notes that only our own work has changed the schema since `verify`.
  void keep_verified();

  Table add(Table table, Source source);
  /// Takes the table's triggers off, until `reshape` gives it its new form.
  void lift(TableId table);
  void rename_column(TableId id, const std::string& from, const std::string& to);
  Table reshape(TableId id, Table table);
  /// As `Database::lift_capture`.
  void lift_all();
  /// The same for one table, and one statement that changes no value. It leaves no gap.
  void lift_during(TableId table, const std::function<void()>& alteration);
  /// As `Database::capture`.
  void want(const std::vector<WantedTable>& tables);

  void note_null_keys(const std::set<TableId>& tables);
  /// As `Database::troubles`.
  std::vector<Error> troubles();

 private:
  struct Entry {
    Table table;
    Source source{};
    std::string uniques;      // Those that its triggers know.
    std::string lifted_from;  // What it was like, while capture is lifted.

    static auto fields(auto& self) {
      return std::tie(self.table, self.source, self.uniques, self.lifted_from);
    }
  };
  struct Triggers {
    std::map<std::string, std::string> ours;
    bool ours_are_newest = true;
  };

  struct List {
    TableId last_id;
    std::vector<Entry> entries;

    static auto fields(auto& self) { return std::tie(self.last_id, self.entries); }
  };

  List& list();
  Entry& entry_of(TableId id);
  void keep_only(const std::vector<WantedTable>& tables);
  Triggers triggers_on(const Table& table);
  /// `names` are what the captured columns are called now, if that is known.
  Shape live_shape(const Entry& entry, const std::vector<std::string>& names);
  void verify(Entry& entry);
  /// Some migration tools drop every table that they do not know.
  void replace_log();
  void loosen(const Entry& entry);
  void create_triggers(const Shape& shape);

  Connection& connection_;
  int64_t version_read_ = -1;
  std::optional<List> list_;
  std::map<TableId, Shape> shapes_;
};

/// A write transaction that begins with capture verified, and leaves it so however it ends.
class CaptureChange {
 public:
  CaptureChange(Connection& connection, Capture& capture);
  CaptureChange(const CaptureChange&) = delete;
  CaptureChange& operator=(const CaptureChange&) = delete;
  ~CaptureChange();

  void commit();

 private:
  Capture& capture_;
  Scope scope_;
  bool committed_ = false;
};

bool has_null_key(Connection& connection, const Shape& shape);

/// Drops every trigger and table of ours.
void remove_all_of_ours(Connection& connection);

}  // namespace packmule::sqlite
