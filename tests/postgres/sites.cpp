#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {

void load_north(const Office& office, const Words& flags) {
  Words publish = {"publish", "all"};
  publish.insert(publish.end(), flags.begin(), flags.end());
  office.must("hq", publish);
  office.add_child("hq", "north", "all");
  office.rounds({"hq", "north"}, 1);
}

void check_level(const Office& office, const Words& tables) {
  office.rounds({"north", "hq"});
  for (const auto& table : tables) {
    INFO(table);
    CHECK(rows_at(office, "north", table) == rows_at(office, "hq", table));
  }
  for (const char* site : {"hq", "north"}) {
    const auto log = office.must(site, {"conflicts", "--json"}).out;
    CHECK(json_at(log, "$") == "'[]'");
  }
  check_idle(office, {"north", "hq"});
}

Sql superuser_at(const Office& office, const std::string& site) {
  return Sql(PostgresServer::shared().superuser_url(office.database(site).text("SELECT current_database()")));
}

}  // namespace packmule::test::postgres
