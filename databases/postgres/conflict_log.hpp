// The table packmule.conflicts. Rows are kept packed, since neither text nor JSON holds every value exactly.
#pragma once

#include "databases/postgres/connection.hpp"
#include "model/conflict.hpp"

namespace packmule::postgres {

using ConflictVisitor = std::function<void(const Conflict&)>;

void create_conflict_log(Connection& connection);
void read_conflict_log(Connection& connection, const ConflictVisitor& visit);
bool take_from_conflict_log(Connection& connection, int64_t id, const ConflictVisitor& visit);
std::vector<std::pair<std::string, uint64_t>> count_conflict_log(Connection& connection);

/// Writes entries many at a time.
class ConflictWriter {
 public:
  explicit ConflictWriter(Connection& connection);

  void add(const Conflict& conflict);
  void flush();

 private:
  Connection& connection_;
  uint64_t last_id_;
  std::string lines_;
};

}  // namespace packmule::postgres
