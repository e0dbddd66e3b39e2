// The log, through the `Database` interface: how its loss shows, and how it begins again.
#include "tests/catch.hpp"
#include "tests/recovery/installed.hpp"

namespace packmule::test {
namespace {

constexpr auto two_tables = R"(
  CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'one');
  CREATE TABLE tags (id int PRIMARY KEY))";

void check_restart(Installed& site, Token token) {
  site.database->restart_log(site.token = token);
  CHECK(site.database->bookmarks().tokens == std::vector{token});
  CHECK(site.database->bookmarks().is_log_whole);
  site.application("INSERT INTO notes VALUES (8, 'eight')");
  CHECK(site.scan() == Lines{"notes: 8", "notes: gap", "tags: gap"});
  site.application("DELETE FROM notes WHERE id = 8");
  CHECK(site.scan() == Lines{"notes: 8"});
}

TEST_CASE("a token that the database lacks shows before all else and the log can begin again", "[recovery]") {
  Installed site(GENERATE(Engine::sqlite, Engine::postgres), two_tables);
  site.database->snapshot(site.token)->commit({50}, {{"mark", "fifty"}});
  CHECK(site.database->record("mark") == "fifty");
  CHECK(site.database->bookmarks().tokens == std::vector{site.token, Token{50}});

  site.application("INSERT INTO notes VALUES (2, 'two'); ALTER TABLE tags RENAME TO away");
  CHECK_THROWS_AS(site.database->snapshot({99}), OutOfStep);
  CHECK_THROWS_AS(site.database->begin({99}), OutOfStep);
  site.application("ALTER TABLE away RENAME TO tags");
  check_restart(site, {50});
  check_restart(site, {99});
}

TEST_CASE("a log that PostgreSQL no longer keeps is not whole until it begins again", "[recovery]") {
  Installed site(Engine::postgres, two_tables);
  for (const char* mishap :
       {"SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = "
        "current_database()",
        "DROP PUBLICATION packmule",
        "DROP PUBLICATION packmule; CREATE PUBLICATION packmule FOR TABLE notes, tags",
        "ALTER PUBLICATION packmule SET (publish = 'insert');"
        "ALTER PUBLICATION packmule SET (publish = 'insert, update, delete, truncate')"}) {
    INFO(mishap);
    site.application(mishap);
    CHECK(site.database->bookmarks().tokens == std::vector{site.token});
    CHECK_FALSE(site.database->bookmarks().is_log_whole);
    CHECK_THROWS_AS(site.database->snapshot(site.token), OutOfStep);
    CHECK_THROWS_AS(site.database->begin(site.token), OutOfStep);
    check_restart(site, site.token);
  }
}

TEST_CASE("a restart that is cut short leaves no log that looks whole", "[recovery]") {
  Installed site(Engine::postgres, two_tables + std::string("; CREATE TABLE keyless (x int)"));
  site.database = open_database(site.office.address("hq"), {.busy_timeout = {}});
  for (const char* obstacle : {"LOCK TABLE notes", "INSERT INTO keyless VALUES (1)"}) {
    INFO(obstacle);
    site.application(std::string("BEGIN; ") + obstacle);
    CHECK_THROWS_WITH(site.database->restart_log({99}), says("lock timeout"));
    site.application("COMMIT");
    CHECK(site.database->bookmarks().tokens == std::vector{site.token});
    CHECK_FALSE(site.database->bookmarks().is_log_whole);
  }
  check_restart(site, {99});
}

TEST_CASE("a log table that a migration tool dropped comes back with a gap in every table", "[recovery]") {
  Installed site(Engine::sqlite, two_tables);
  site.application("INSERT INTO notes VALUES (2, 'two')");
  site.database->snapshot(site.token)->commit({50});
  site.token = {50};
  site.office.database("hq")("DROP TABLE packmule_log; DROP TABLE packmule_conflicts");
  CHECK(site.scan() == Lines{"notes: gap", "tags: gap"});
  CHECK(site.database->count_conflicts().empty());
  site.application("UPDATE notes SET body = 'uno' WHERE id = 1");
  CHECK(site.scan() == Lines{"notes: 1"});

  site.office.database("hq")("DROP TABLE packmule_log; DROP TABLE packmule_tokens");
  CHECK_THROWS_AS(site.database->snapshot(site.token), OutOfStep);
  check_restart(site, site.token);
}

}  // namespace
}  // namespace packmule::test
