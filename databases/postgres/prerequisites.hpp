#pragma once

#include <set>

#include "databases/postgres/schema.hpp"
#include "model/definition.hpp"

namespace packmule::postgres {

/// What must exist before a table can be created: schemas, extensions, collations, types and sequences.
class Prerequisites {
 public:
  /// `hidden` has the numbers of the table's columns that the child must not learn of.
  Prerequisites(Connection& connection, ObjectId table, std::set<int64_t> hidden)
      : connection_(connection), table_(table), hidden_(std::move(hidden)) {}

  enum class Verdict { met, needs_hidden_column, needs_function };

  /// Adds what an entry of a catalog needs, unless it needs what the child will not have.
  Verdict meet(std::string_view catalog, ObjectId entry, int64_t column = 0);
  void hide(int64_t column) { hidden_.insert(column); }
  void add_schema(const std::string& name);

  const std::vector<BuildStep>& steps() const { return steps_; }

 private:
  void add(const std::string& catalog, ObjectId entry);
  void add_type(ObjectId type);

  Connection& connection_;
  ObjectId table_;
  std::set<int64_t> hidden_;
  std::set<std::string> added_;
  std::vector<BuildStep> steps_;
};

}  // namespace packmule::postgres
