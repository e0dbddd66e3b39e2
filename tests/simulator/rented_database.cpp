#include "tests/simulator/rented_database.hpp"

#include <fmt/core.h>

#include "tests/support/postgres_server.hpp"
#include "tests/support/server.hpp"
#include "tests/support/sql.hpp"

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

std::string name_in(const std::string& url) { return url.substr(url.rfind('/') + 1); }

}  // namespace

RentedDatabase::RentedDatabase() : name_(new_name()), url_(server().create_database(name_)) {}
RentedDatabase::~RentedDatabase() { server().drop_database(name_); }

void RentedDatabase::copy(const std::string& from_url, const std::string& to_url) {
  const auto from = name_in(from_url);
  const auto to = name_in(to_url);
  server().drop_database(to);
  Sql superuser(server().superuser_url());
  await_condition("nobody is connected to " + from, [&] {
    return superuser.rows(fmt::format("SELECT 1 FROM pg_stat_activity WHERE datname = '{}'", from)).empty();
  });
  superuser(fmt::format("CREATE DATABASE {} TEMPLATE {} STRATEGY file_copy", to, from));
  superuser(fmt::format("GRANT CREATE ON DATABASE {} TO {}", to, PostgresServer::role));
}

}  // namespace packmule::test
