#pragma once

#include "databases/postgres/schema.hpp"
#include "model/changes.hpp"

namespace packmule::postgres {

struct ColumnLayout {
  ColumnId id;
  std::string name;
  uint64_t number = 0;
  ObjectId type = 0;
  uint64_t version = 0;
  std::vector<std::string> labels;  ///< Of its enum, in the order of their bytes.

  bool operator==(const ColumnLayout&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.id, self.name, self.number, self.type, self.version, self.labels);
  }
};

/// Where a table's rows lie. Some statements change rows without logging them, and show only as a change in
/// this.
struct Layout {
  ObjectId membership =
      0;  ///< In the publication. It is new if the table was rebuilt, or left it for a time.
  std::vector<ObjectId> leaves;
  std::vector<uint64_t> attachments;  ///< For each leaf. It is new if the leaf was detached for a time.
  std::string files;
  std::vector<ColumnLayout> columns;

  /// Leaves that are new are left to the caller, since they may have come empty.
  std::optional<Gap> gap_since(const Layout& earlier) const;

  bool operator==(const Layout&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.membership, self.leaves, self.attachments, self.files, self.columns);
  }
};

/// A captured table, as the catalog shows it to this transaction.
struct Sighting {
  Layout layout;
  bool exists = false;
  bool has_deferrable_key = false;
  bool has_replica_triggers = false;
  std::vector<ObjectId> lack_identity;    ///< Those of its parts that do not log old rows.
  std::map<std::string, ObjectId> types;  ///< Of its columns, by name in lower case.
  std::string columns;                    ///< Changes whenever any column does.
};

std::vector<Sighting> sight_tables(Connection& connection, const std::vector<Table>& tables);

}  // namespace packmule::postgres
