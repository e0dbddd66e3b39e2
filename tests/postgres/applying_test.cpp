// An apply beside the application: its constraints, its triggers and its locks.
#include <csignal>

#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {

void await_waiting_agent(const Office& office, const std::string& site, int count = 1) {
  Sql watcher = superuser_at(office, site);
  await_condition("the agent waits for a lock", [&] {
    return watcher.number(
               "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type "
               "= 'Lock'") >= count;
  });
}

/// Has the other site edit note 1, and send that.
void send_edit_to(const Fleet& fleet, const std::string& site) {
  const std::string other = site == "hq" ? "north" : "hq";
  fleet.database(other)("UPDATE notes SET body = 'edited' WHERE id = 1");
  fleet.must(other, {"run"});
}

}  // namespace

TEST_CASE("rows swap values under every kind of unique constraint and keep those that refer to them",
          "[postgres]") {
  const std::string constraint =
      GENERATE("ALTER TABLE seats ADD UNIQUE (place)", "ALTER TABLE seats ADD UNIQUE (place) DEFERRABLE",
               "ALTER TABLE seats ADD UNIQUE (place) DEFERRABLE INITIALLY DEFERRED",
               "CREATE UNIQUE INDEX ON seats ((place * 2)) WHERE place > 0",
               "ALTER TABLE seats ADD EXCLUDE USING gist (int4range(place, place + 1) WITH &&)");
  INFO(constraint);
  Fleet fleet(both_postgres,
              R"(
    CREATE TABLE seats (id int PRIMARY KEY, place int, secret text DEFAULT 'lost');
    CREATE TABLE tickets (id int PRIMARY KEY, seat int REFERENCES seats ON DELETE CASCADE);
    INSERT INTO seats VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 3, 'c'); INSERT INTO tickets VALUES (1, 1), (2, 2);)" +
                  constraint,
              {"[tables.seats]\ncolumns = ['id', 'place']\n[tables.tickets]"});
  for (Sql* site : {&fleet.hq, &fleet.north}) {
    (*site)("UPDATE seats SET place = -place; UPDATE seats SET place = -place % 3 + 1");
    check_level(fleet, {"(SELECT id, place FROM seats) AS s"});
  }
  CHECK(rows_at(fleet, "hq", "seats") == Lines{"1|3|'a'", "2|1|'b'", "3|2|'c'"});
  fleet.check_all("tickets", {"1|1", "2|2"});
}

TEST_CASE("no kind of constraint lets a child's row break it at the parent", "[postgres]") {
  const std::string constraint = GENERATE(
      "UNIQUE (place) DEFERRABLE", "UNIQUE (place) DEFERRABLE INITIALLY DEFERRED", "EXCLUDE (place WITH =)",
      "EXCLUDE (place WITH =) DEFERRABLE", "UNIQUE NULLS NOT DISTINCT (nothing, place) DEFERRABLE",
      "CHECK (id <> 2)", "FOREIGN KEY (next) REFERENCES seats DEFERRABLE INITIALLY DEFERRED");
  INFO(constraint);
  Fleet fleet(to_sqlite, "CREATE TABLE seats (id int PRIMARY KEY, place int, next int, nothing int)");
  fleet.hq("INSERT INTO seats VALUES (1, 1); ALTER TABLE seats ADD CONSTRAINT the_rule " + constraint);
  fleet.north("INSERT INTO seats VALUES (2, 1, 9, NULL), (3, 3, NULL, NULL)");
  check_outcome(fleet.send_up(), 1, {"north is held", "id 2"});
  CHECK(fleet.hq.rows("SELECT id FROM seats") == Lines{"1"});
  fleet.must("hq", {"skip", "north"});
  fleet.rounds({"hq", "north"});
  fleet.check_all("(SELECT id FROM seats) AS s", {"1", "3"});
}

TEST_CASE("a child's delete of a row that others need holds the link", "[postgres]") {
  Fleet fleet(to_sqlite,
              notes + fmt::format("CREATE TABLE marks (id int PRIMARY KEY, note int REFERENCES notes {})",
                                  GENERATE("", "ON DELETE RESTRICT", "DEFERRABLE")));
  fleet.hq("INSERT INTO marks VALUES (1, 1)");
  fleet.north("DELETE FROM notes");
  check_outcome(fleet.send_up(), 1, {"north is held", "marks"});
  CHECK(rows_at(fleet, "hq", "notes") == Lines{"1|'one'"});
}

TEST_CASE("SET NULL of some columns leaves the others", "[postgres]") {
  Fleet fleet(to_sqlite, R"(
    CREATE TABLE users (tenant int, id int, PRIMARY KEY (tenant, id));
    CREATE TABLE posts (id int PRIMARY KEY, tenant int NOT NULL, author int,
                        FOREIGN KEY (tenant, author) REFERENCES users ON DELETE SET NULL (author));
    INSERT INTO users VALUES (7, 1); INSERT INTO posts VALUES (1, 7, 1))");
  fleet.north("DELETE FROM users");
  fleet.settle();
  fleet.check_all("posts", {"1|7|NULL"});
}

TEST_CASE("an apply cannot refer to a row that the application is deleting", "[postgres]") {
  Fleet fleet(to_sqlite,
              notes + std::string("CREATE TABLE marks (id int PRIMARY KEY, note int REFERENCES notes)"));
  fleet.north("INSERT INTO marks VALUES (1, 1)");
  fleet.must("north", {"run"});
  fleet.hq("BEGIN; DELETE FROM notes");
  Process pass(fleet.launch("hq", {"run"}));
  await_waiting_agent(fleet, "hq");
  fleet.hq("COMMIT");
  check_outcome(pass.wait(), 1, {"north is held", "marks"});
  CHECK(rows_at(fleet, "hq", "marks").empty());
}

TEST_CASE("an apply fires only the triggers that ask for it and what they write travels", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite),
              notes + std::string("CREATE TABLE seen (name text PRIMARY KEY)"));
  fleet.hq(R"(
    CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO seen VALUES (TG_NAME); RETURN NULL; END';
    CREATE TRIGGER plain AFTER INSERT ON notes FOR EACH ROW EXECUTE FUNCTION see();
    CREATE TRIGGER replica AFTER INSERT ON notes FOR EACH ROW EXECUTE FUNCTION see();
    CREATE TRIGGER always AFTER INSERT ON notes FOR EACH ROW EXECUTE FUNCTION see();
    ALTER TABLE notes ENABLE REPLICA TRIGGER replica, ENABLE ALWAYS TRIGGER always)");
  fleet.north("INSERT INTO notes VALUES (2, 'two')");
  check_level(fleet, {"notes"});
  fleet.check_all("seen", {"'always'", "'replica'"});
}

TEST_CASE("an apply does not wait for the application's locks on other rows", "[postgres]") {
  const std::string site = GENERATE("hq", "north");
  Fleet fleet(both_postgres, notes + std::string("INSERT INTO notes VALUES (2, 'two')"));
  send_edit_to(fleet, site);
  Sql application = fleet.database(site);
  application("BEGIN; UPDATE notes SET body = 'own' WHERE id = 2");
  fleet.must(site, {"run"});
  application("COMMIT");
  CHECK(rows_at(fleet, site, "notes") == Lines{"1|'edited'", "2|'own'"});
  check_level(fleet, {"notes"});
}

TEST_CASE("an apply merges with a write that it had to wait for", "[postgres]") {
  const std::string site = GENERATE("hq", "north");
  const std::string other = site == "hq" ? "north" : "hq";
  INFO(site);
  Fleet fleet(both_postgres, "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0)",
              {"--all", "--resolve", "add"});
  fleet.database(other)("UPDATE t SET n = n + 1");
  fleet.must(other, {"run"});
  Sql application = fleet.database(site);
  application("BEGIN; UPDATE t SET n = n + 10");
  Process pass(fleet.launch(site, {"run"}));
  await_waiting_agent(fleet, site);
  application("COMMIT");
  check_outcome(pass.wait(), 0, {});
  check_level(fleet, {"t"});
  fleet.check_all("t", {"1|11"});
}

TEST_CASE("an apply starts again after a deadlock", "[postgres]") {
  const std::string site = GENERATE("hq", "north");
  Fleet fleet(both_postgres, notes);
  send_edit_to(fleet, site);
  // Whoever looks for the deadlock first is its victim.
  Sql application = superuser_at(fleet, site);
  application("SET deadlock_timeout = '1h'; BEGIN; SELECT FROM notes FOR UPDATE");
  Process pass(fleet.launch(site, {"run"}));
  await_waiting_agent(fleet, site);
  application("LOCK TABLE notes; COMMIT");
  const Outcome outcome = pass.wait();
  check_outcome(outcome, 0, {});
  CHECK(outcome.err.empty());
  fleet.check_all("notes", {"1|'edited'"});
}

TEST_CASE("a table that stays locked means try later", "[postgres]") {
  const std::string site = GENERATE("hq", "north");
  Fleet fleet(both_postgres, notes);
  const auto file = fleet.path(site) / "site.toml";
  save(file, contents(file) + "busy_timeout = '1s'\n");
  send_edit_to(fleet, site);
  Sql application = fleet.database(site);
  application("BEGIN; LOCK TABLE notes");
  check_outcome(fleet.attempt(site, {"run"}), 75, {"Nothing is lost"});
  application("COMMIT");
  CHECK(link_status(fleet, site, "state") == "'ok'");
  check_level(fleet, {"notes"});
  fleet.check_all("notes", {"1|'edited'"});
}

TEST_CASE("a batch counts once though the commit of a killed agent ends after the next pass began",
          "[postgres]") {
  Fleet fleet(both_postgres,
              "CREATE TABLE stock (id int PRIMARY KEY, n int); INSERT INTO stock VALUES (1, 0)",
              {"--all", "--resolve", "n=add"});
  fleet.north(R"(
    CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
    CREATE CONSTRAINT TRIGGER pause AFTER UPDATE ON stock INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION pause();
    ALTER TABLE stock ENABLE REPLICA TRIGGER pause;
    SELECT pg_advisory_lock(1))");
  fleet.hq("UPDATE stock SET n = n + 1");
  fleet.must("hq", {"run"});
  Process killed(fleet.launch("north", {"run"}));
  await_waiting_agent(fleet, "north");
  killed.signal(SIGKILL);
  killed.wait();
  Process next(fleet.launch("north", {"run"}));
  await_waiting_agent(fleet, "north", 2);
  fleet.north("SELECT pg_advisory_unlock(1)");
  check_outcome(next.wait(), 75, {"an earlier pass"});
  fleet.settle();
  fleet.check_all("stock", {"1|1"});
}

}  // namespace packmule::test::postgres
