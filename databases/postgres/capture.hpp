#pragma once

#include "databases/captured.hpp"
#include "databases/database.hpp"
#include "databases/postgres/layout.hpp"
#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

/// The captured tables: their place in the publication, and their replica identity. Whatever changes them
/// runs in the caller's transaction.
class Capture {
 public:
  explicit Capture(Connection& connection) : connection_(connection) {}

  /// Reads the list of tables again. Call it as a transaction begins.
  void refresh();
  std::vector<Table> tables() const;
  /// Not one that is only watched.
  const Table* table_named(std::string_view name) const;
  Source source_of(TableId table) const;
  /// Lasts until the next `refresh` or `look`.
  const Shape* find(TableId table);

  /// Compares the tables with the catalog, and returns whether capture is intact. Throws if it cannot be
  /// mended.
  bool look();
  /// As of the last `look`. A table that was added since has none.
  const Sighting* sighting(TableId table) const {
    return sightings_.contains(table) ? &sightings_.at(table) : nullptr;
  }
  const Layout& first_layout(TableId table) const;
  /// Looks, and mends what it must.
  void verify();
  /// The same, for tables that may have been loaded from a dump, and so have new numbers.
  void find_by_names();

  /// Nothing of the table is logged before `start`.
  Table add(Table table, Source source);
  void rename_column(TableId id, const std::string& from, const std::string& to);
  /// Gives a table its new form.
  Table reshape(TableId id, Table table);
  void start(TableId table);
  /// As `Database::capture`.
  void want(const std::vector<WantedTable>& tables);
  /// Gives every table its replica identity back.
  void release_all();

 private:
  struct FormerIdentity {
    ObjectId relation = 0;
    std::string clause;
    std::string name;  // Of the relation, as SQL.

    static auto fields(auto& self) { return std::tie(self.relation, self.clause, self.name); }
  };

  struct Entry {
    Table table;
    Source source{};
    Layout first_layout;
    std::string columns;  // As they were last sighted.
    std::vector<FormerIdentity> former;
    ObjectId relation = 0;
    std::vector<uint64_t> numbers;  // Of its columns, in that relation.

    static auto fields(auto& self) {
      return std::tie(self.table, self.source, self.first_layout, self.columns, self.former, self.relation,
                      self.numbers);
    }
  };

  struct List {
    TableId last_id;
    std::vector<Entry> entries;

    static auto fields(auto& self) { return std::tie(self.last_id, self.entries); }
  };

  Entry* entry_of(TableId table);
  void follow_columns(Entry& entry);
  void mend(Entry& entry, const Sighting& sighting);
  void release(const Entry& entry);
  void save();

  Connection& connection_;
  std::string stored_;
  List list_;
  std::map<TableId, Shape> shapes_;
  std::map<TableId, Sighting> sightings_;
};

}  // namespace packmule::postgres
