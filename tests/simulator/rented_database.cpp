#include "tests/simulator/rented_database.hpp"

#include <fmt/core.h>

#include "tests/support/postgres_server.hpp"

namespace packmule::test {
namespace {

const PostgresServer& server() {
  // Agent and application share a thread, so a wait of one for the other would never end.
  static const PostgresServer server("autovacuum = off\nstatement_timeout = 60s\n");
  return server;
}

std::string new_name() {
  static int last = 0;
  return fmt::format("site{}", ++last);
}

}  // namespace

RentedDatabase::RentedDatabase() : name_(new_name()), url_(server().create_database(name_)) {}
RentedDatabase::~RentedDatabase() { server().drop_database(name_); }

}  // namespace packmule::test
