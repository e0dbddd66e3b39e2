// The ways in which PostgreSQL loses a site's log.
#include "tests/recovery/shop.hpp"
#include "tests/support/postgres_server.hpp"
#include "tests/support/server.hpp"

namespace packmule::test::recovery {
namespace {

constexpr auto own_slot = " FROM pg_replication_slots WHERE database = current_database()";

void must_run(const std::string& program, Words words) {
  words.insert(words.begin(), postgres_program(program));
  check_outcome(run({words}), 0, {});
}

void point_at(Shop& shop, const std::string& site, const std::string& url) {
  auto settings = contents(shop.path(site) / "site.toml");
  settings.replace(settings.find(shop.address(site)), shop.address(site).size(), url);
  save(shop.path(site) / "site.toml", settings);
  shop.place(site, url);
}

/// A note and an increment at each end, and a delete at `site`, go unscanned while the log is lost.
void check_loss_of_log(Shop& shop, const std::string& site, const std::function<void()>& lose) {
  shop.add_note("hq", 10);
  shop.add_note("north", 11);
  for (const auto& each : shop.sites) shop.add_stock(each, 1, each == "hq" ? 1 : 10);
  lose();
  shop.write(site, "DELETE FROM notes WHERE id = 2");
  check_outcome(shop.attempt(site, {"run"}), 0, {"slot"});
  shop.recover();
  shop.check_all(Shop::note_ids, {"1", "3", "10", "11"});
  shop.check_all("SELECT quantity FROM stock WHERE id = 1", {"11"});
  // No log tells that the child changed these rows, so the parent keeps what it had of them.
  CHECK(shop.conflicts("hq", {"table", "key.id", "kind"}) ==
        (site == "north" ? Lines{"'notes'|2|'replaced'", "'stock'|1|'replaced'"} : Lines()));
  CHECK(shop.database(site).rows(std::string("SELECT wal_status") + own_slot) == Lines{"'reserved'"});
}

Engines with_postgres_at(const std::string& site) {
  return site == "hq" ? Engines{.parent = Engine::postgres} : Engines{.child = Engine::postgres};
}

TEST_CASE("a slot that is dropped is made again and no write is lost", "[recovery]") {
  const std::string site = GENERATE("hq", "north");
  INFO(site);
  Shop shop(with_postgres_at(site));
  shop.load_north();
  check_loss_of_log(shop, site, [&] {
    shop.write(site, std::string("SELECT pg_drop_replication_slot(slot_name)") + own_slot);
  });
}

TEST_CASE("a slot that the server has invalidated is replaced", "[recovery]") {
  const PostgresServer server("max_slot_wal_keep_size = 1MB");
  Shop shop;
  shop.place("north", server.create_database("north"));
  shop.load_north();
  check_loss_of_log(shop, "north", [&] {
    Sql superuser(server.superuser_url("north"));
    await_condition("the slot is lost", [&] {
      superuser("SELECT pg_logical_emit_message(false, 'filler', ''), pg_switch_wal(); CHECKPOINT");
      return superuser.text(std::string("SELECT wal_status") + own_slot) == "lost";
    });
  });
}

TEST_CASE("a database that moves to a new server by pg_dump carries on, and can be freed there",
          "[recovery]") {
  const std::string site = GENERATE("hq", "north");
  INFO(site);
  const PostgresServer server;
  Shop shop(with_postgres_at(site));
  shop.load_north();
  // The dump numbers the columns otherwise, and the new server's transactions are lower.
  shop.write(site, "ALTER TABLE stock ADD gone int, ADD local int; ALTER TABLE stock DROP gone");
  Sql old_database = shop.database(site);
  for (int i = 0; i < 300; ++i) old_database("SELECT pg_current_xact_id()");
  shop.settle();
  check_loss_of_log(shop, site, [&] {
    must_run("pg_dump", {"--no-privileges", "--file", shop.path("dump"), shop.address(site)});
    point_at(shop, site, server.create_database(site));
    must_run("psql",
             {"--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", shop.path("dump"), shop.address(site)});
  });
  shop.must(site, {"uninstall"});
  for (const auto& entry : commands::schema_at(shop, site))
    CHECK_THAT(entry, !says("packmule") && !says("identity f"));
}

TEST_CASE("pg_restore over the same database is a restore like any other", "[recovery]") {
  const std::string site = GENERATE("hq", "north");
  const bool is_stale = GENERATE(false, true);
  CAPTURE(site, is_stale);
  Shop shop(with_postgres_at(site));
  shop.load_north();
  shop.add_stock(site, 1, 1);
  must_run("pg_dump",
           {"--format=custom", "--no-privileges", "--file", shop.path("dump"), shop.address(site)});
  if (is_stale) {
    shop.add_note(site, 10);
    shop.settle(2);
  }
  must_run("pg_restore", {"--clean", "--dbname", shop.address(site), shop.path("dump")});
  shop.add_note(site, 11);
  shop.recover();
  shop.check_all("SELECT id FROM notes WHERE id > 3 ORDER BY id", is_stale ? Lines{"10", "11"} : Lines{"11"});
  shop.check_all("SELECT quantity FROM stock WHERE id = 1", {"1"});
}

}  // namespace
}  // namespace packmule::test::recovery
