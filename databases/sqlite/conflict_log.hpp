// The table packmule_conflicts. Rows are kept packed, since neither text nor JSON holds every value exactly.
#pragma once

#include <functional>

#include "databases/sqlite/connection.hpp"
#include "model/conflict.hpp"

namespace packmule::sqlite {

void create_conflict_log(Connection& connection);
void read_conflict_log(Connection& connection, const std::function<void(const Conflict&)>& visit);
bool take_from_conflict_log(Connection& connection, int64_t id,
                            const std::function<void(const Conflict&)>& visit);
std::vector<std::pair<std::string, uint64_t>> count_conflict_log(Connection& connection);

class ConflictWriter {
 public:
  explicit ConflictWriter(Connection& connection);
  void add(const Conflict& conflict);

 private:
  Statement insert_;
  int64_t last_id_;
};

}  // namespace packmule::sqlite
