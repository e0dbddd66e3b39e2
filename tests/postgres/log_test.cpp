// What the write-ahead log shows, what it leaves out, and how long the slot holds it.
#include <csignal>

#include "tests/postgres/sites.hpp"

namespace packmule::test::postgres {
namespace {

constexpr const char* three_notes =
    "CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'one'), (2, 'two'), "
    "(3, 'three');";

/// 100 kB that do not compress, and so are stored out of line.
constexpr const char* long_text = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 3200) n)";

int64_t slot_bytes(const Office& office) {
  return std::stoll(json_at(office.must("hq", {"status", "--json"}).out, "$.slot_bytes"));
}

}  // namespace

TEST_CASE("a long value that an update did not touch goes whole to the row's new owner", "[postgres]") {
  Fleet fleet(
      GENERATE(both_postgres, to_sqlite),
      fmt::format(
          "CREATE TABLE t (id int PRIMARY KEY, owner int, body text); INSERT INTO t VALUES (1, 1, {})",
          long_text),
      {"--all", "--subscribe-by", "owner"}, "all=1");
  fleet.grow("hq", "south", "all=2");
  const auto body = fleet.hq.text("SELECT body FROM t");
  REQUIRE(body.size() > 100'000);
  fleet.hq(GENERATE("UPDATE t SET owner = 2", "UPDATE t SET owner = 2, id = 2"));
  fleet.settle();
  CHECK(rows_at(fleet, "north", "t").empty());
  CHECK((fleet.database("south").text("SELECT body FROM t") == body));
}

TEST_CASE("a long value survives a child's edits beside it and does not travel with them", "[postgres]") {
  Fleet fleet(
      both_postgres,
      fmt::format("CREATE TABLE t (id int PRIMARY KEY, n int, body text); INSERT INTO t VALUES (1, 1, {})",
                  long_text));
  const auto digest = fleet.hq.text("SELECT md5(body) FROM t");
  fleet.north("UPDATE t SET n = 2");
  fleet.must("north", {"run"});
  for (const auto& file : fleet.files()) CHECK(std::filesystem::file_size(file) < 10'000);
  fleet.north("UPDATE t SET id = 2");
  check_level(fleet, {});
  fleet.check_all("(SELECT id, n, md5(body) FROM t) AS s", {"2|2|'" + digest + "'"});
}

TEST_CASE("transactions arrive in the order of their commits and never in part", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite), notes);
  Sql slow = fleet.database("hq");
  slow("BEGIN; INSERT INTO notes VALUES (2, 'begun first')");
  fleet.hq(R"(BEGIN; UPDATE notes SET body = 'quick'; SAVEPOINT s; INSERT INTO notes VALUES (8, 'undone');
              ROLLBACK TO s; COMMIT; BEGIN; INSERT INTO notes VALUES (9, 'undone'); ROLLBACK)");
  fleet.rounds({"hq", "north"}, 2);
  CHECK(rows_at(fleet, "north", "notes") == Lines{"1|'quick'"});
  slow("UPDATE notes SET body = body || ', then slow' WHERE id = 1; COMMIT");
  check_level(fleet, {"notes"});
  CHECK(rows_at(fleet, "north", "notes") == Lines{"1|'quick, then slow'", "2|'begun first'"});
}

TEST_CASE("a commit that did not wait for the disk is in the next pass", "[postgres]") {
  Fleet fleet(to_sqlite, notes);
  fleet.hq("SET synchronous_commit = off; INSERT INTO notes VALUES (2, 'two')");
  fleet.rounds({"hq", "north"}, 1);
  fleet.check_all("notes", {"1|'one'", "2|'two'"});
}

TEST_CASE("keys that change and trade places arrive", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite, from_sqlite), three_notes);
  for (Sql* site : {&fleet.hq, &fleet.north}) {
    (*site)("UPDATE notes SET id = -id; UPDATE notes SET id = -id % 3 + 1");
    check_level(fleet, {"notes"});
  }
  fleet.check_all("notes", {"1|'two'", "2|'three'", "3|'one'"});
}

TEST_CASE("TRUNCATE at the parent empties the child but for what came after it", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite),
              three_notes + std::string("CREATE TABLE marks (id int PRIMARY KEY, note int REFERENCES notes); "
                                        "INSERT INTO marks VALUES (1, 1)"));
  fleet.hq(
      "INSERT INTO notes VALUES (4, 'before'); TRUNCATE notes CASCADE; INSERT INTO notes VALUES (2, "
      "'after')");
  check_level(fleet, {"notes", "marks"});
  fleet.check_all("notes", {"2|'after'"});
  fleet.check_all("marks", {});
}

TEST_CASE("a child's insert that crosses a TRUNCATE is kept at both ends", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite), three_notes);
  const Words order = GENERATE(Words{"hq", "north"}, Words{"north", "hq"});
  fleet.hq("TRUNCATE notes");
  fleet.north("INSERT INTO notes VALUES (4, 'four')");
  fleet.rounds(order);
  fleet.check_all("notes", {"4|'four'"});
}

TEST_CASE("TRUNCATE at a child deletes only its own rows at the parent", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, from_sqlite), three_notes, {"--all", "--where", "id <> 3"});
  fleet.north("TRUNCATE notes; INSERT INTO notes VALUES (4, 'four')");
  fleet.settle();
  CHECK(rows_at(fleet, "hq", "notes") == Lines{"3|'three'", "4|'four'"});
  CHECK(rows_at(fleet, "north", "notes") == Lines{"4|'four'"});
  check_idle(fleet, fleet.sites);
}

TEST_CASE("TRUNCATE at a child spares a row that it has not yet seen", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, from_sqlite), three_notes);
  fleet.hq("INSERT INTO notes VALUES (4, 'four')");
  if (GENERATE(false, true)) fleet.must("hq", {"run"});
  fleet.north("TRUNCATE notes");
  fleet.settle();
  fleet.check_all("notes", {"4|'four'"});
}

TEST_CASE("TRUNCATE at a child is put back if it may not delete", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, from_sqlite), three_notes, {"--all", "--direction", "down"});
  fleet.north("TRUNCATE notes");
  fleet.settle();
  fleet.check_all("notes", {"1|'one'", "2|'two'", "3|'three'"});
}

TEST_CASE("TRUNCATE at a child leaves what the parent has gathered from others or keeps", "[postgres]") {
  const bool keeps = GENERATE(false, true);
  Words definition = {"--all", "--direction", "up"};
  if (keeps) definition.emplace_back("--no-deletes");
  Fleet fleet(both_postgres, notes, definition);
  fleet.north("INSERT INTO notes VALUES (2, 'two')");
  fleet.settle();
  fleet.north("TRUNCATE notes");
  fleet.settle();
  CHECK(rows_at(fleet, "hq", keeps ? "notes" : "notes WHERE id = 1") ==
        (keeps ? Lines{"1|'one'", "2|'two'"} : Lines{"1|'one'"}));
}

TEST_CASE("TRUNCATE at the root passes through a middle site", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite), three_notes);
  fleet.must("north", {"publish", "all", "--all"});
  fleet.grow("north", "shop");
  fleet.hq("TRUNCATE notes; INSERT INTO notes VALUES (3, 'three')");
  fleet.settle();
  fleet.check_all("notes", {"3|'three'"});
}

TEST_CASE("values that a change of type rewrote arrive", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite), three_notes);
  fleet.hq(
      "UPDATE notes SET body = 'uno' WHERE id = 1; ALTER TABLE notes ALTER body TYPE varchar(9) USING "
      "upper(body)");
  check_level(fleet, {"notes"});
  fleet.check_all("notes", {"1|'UNO'", "2|'TWO'", "3|'THREE'"});
}

TEST_CASE("housekeeping on a table neither stops its site nor undoes a child's edit", "[postgres]") {
  Fleet fleet(to_sqlite, three_notes);
  fleet.north("UPDATE notes SET body = 'edited' WHERE id = 1");
  for (const char* chore : {"VACUUM FULL notes", "CLUSTER notes USING notes_pkey", "REINDEX TABLE notes"})
    fleet.hq(chore);
  fleet.must("hq", {"run"});
  check_level(fleet, {"notes"});
  CHECK(rows_at(fleet, "hq", "notes WHERE id = 1") == Lines{"1|'edited'"});
}

TEST_CASE("a table that has slipped out of capture is captured again and loses no write", "[postgres]") {
  const std::string slip = GENERATE("ALTER PUBLICATION packmule DROP TABLE notes",
                                    "DROP TABLE notes; CREATE TABLE notes (id int PRIMARY KEY, body text)");
  INFO(slip);
  Fleet fleet(to_sqlite, notes);
  fleet.hq(slip + "; INSERT INTO notes VALUES (2, 'two')");
  check_level(fleet, {"notes"});
  fleet.hq("UPDATE notes SET body = 'again' WHERE id = 2");
  fleet.settle();
  fleet.check_all("notes WHERE id = 2", {"2|'again'"});
}

TEST_CASE("a table that is gone or lacks its key stops its site loudly", "[postgres]") {
  Fleet fleet(to_sqlite, notes);
  fleet.hq(GENERATE("DROP TABLE notes", "ALTER TABLE notes RENAME TO other", "ALTER TABLE notes DROP id"));
  for (const char* command : {"run", "run", "check"})
    check_outcome(fleet.attempt("hq", {command}), 1, {"notes", "no longer captured"});
  fleet.must("north", {"run"});
  CHECK(rows_at(fleet, "north", "notes") == Lines{"1|'one'"});
}

TEST_CASE("the slot moves on while a child stays away and status shows the backlog", "[postgres]") {
  Fleet fleet(to_sqlite, notes);
  fleet.must("hq", {"run"});
  const std::string position =
      "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE database = current_database()";
  fleet.hq("CREATE TABLE unpublished (filler text)");
  constexpr int64_t written = 2'000'000;
  for (int round = 0; round < 4; ++round) {
    const int64_t before = fleet.hq.number(position);
    if (round % 2 == 0) fleet.hq(fmt::format("INSERT INTO notes VALUES ({}, 'more')", 2 + round));
    fleet.hq("INSERT INTO unpublished SELECT repeat('x', 1000) FROM generate_series(1, 2000)");
    CHECK(slot_bytes(fleet) > written);
    fleet.must("hq", {"run"});
    CHECK(fleet.hq.number(position) > before + written);
  }
  // The server lets go of the log only up to a checkpoint or the like that a pass has read.
  await_condition("the slot holds little", [&] {
    superuser_at(fleet, "hq")("CHECKPOINT");
    fleet.must("hq", {"run"});
    return slot_bytes(fleet) < written;
  });
  CHECK(std::stoi(link_status(fleet, "hq", "unconfirmed")) >= 2);
  CHECK_THAT(fleet.must("hq", {"status"}).out, says("slot"));
  check_level(fleet, {"notes"});
}

TEST_CASE("a group limits how many source transactions are applied as one", "[postgres]") {
  const bool goes_down = GENERATE(true, false);
  const auto [group, sizes] =
      GENERATE(table<std::string, Lines>({{"1", Lines(6, "2")}, {"3", Lines(2, "6")}}));
  CAPTURE(goes_down, group);
  Fleet fleet(both_postgres, notes);
  fleet.must(goes_down ? "hq" : "north", {"link", goes_down ? "north" : "hq", "--group", group});
  for (int i = 1; i <= 6; ++i)
    (goes_down ? fleet.hq : fleet.north)(fmt::format("INSERT INTO notes VALUES ({0}0), ({0}1)", i));
  check_level(fleet, {"notes"});
  CHECK((goes_down ? fleet.north : fleet.hq)
            .rows("SELECT count(*) FROM notes WHERE id > 1 GROUP BY xmin::text") == sizes);
}

TEST_CASE("with a group of one a child sees each state that its sibling's batch nets away", "[postgres]") {
  Fleet fleet(to_sqlite, notes, {"--all"}, "all", {"--group", "1"});
  fleet.grow("hq", "south");
  for (const char* site : {"north", "south"}) {
    fleet.database(site)(
        "CREATE TABLE seen (body); CREATE TRIGGER see AFTER UPDATE ON notes BEGIN INSERT INTO seen VALUES "
        "(new.body); END");
  }
  for (const char* body : {"a", "b", "c"}) fleet.hq(fmt::format("UPDATE notes SET body = '{}'", body));
  fleet.settle();
  CHECK(fleet.north.rows("SELECT * FROM seen ORDER BY rowid") == Lines{"'a'", "'b'", "'c'"});
  CHECK(rows_at(fleet, "south", "seen") == Lines{"'c'"});
}

TEST_CASE("following agents carry each commit and let other commands work", "[postgres]") {
  Fleet fleet(GENERATE(both_postgres, to_sqlite, from_sqlite), notes);
  Process hq(fleet.launch("hq", {"run", "--follow"}));
  Process north(fleet.launch("north", {"run", "--follow"}));
  for (int id = 2; id < 8; ++id) {
    (id % 2 == 0 ? fleet.hq : fleet.north)(fmt::format("INSERT INTO notes VALUES ({}, 'more')", id));
    await_condition("the note arrives", [&] {
      return (id % 2 == 0 ? fleet.north : fleet.hq).number("SELECT count(*) FROM notes") == id;
    });
  }
  for (const char* command : {"status", "check", "conflicts"}) fleet.must("hq", {command});
  fleet.hq("CREATE TABLE prices (id int PRIMARY KEY); INSERT INTO prices VALUES (1)");
  fleet.must("hq", {"publish", "prices", "--table", "prices"});
  fleet.add_child("hq", "south", "prices");
  await_condition("south is loaded", [&] {
    fleet.must("south", {"run"});
    return !tables_at(fleet, "south").empty();
  });
  CHECK(rows_at(fleet, "south", "prices") == Lines{"1"});
  for (Process* agent : {&hq, &north}) {
    agent->signal(SIGTERM);
    const Outcome outcome = agent->wait();
    CHECK(outcome.code == 0);
    CHECK(outcome.err.empty());
  }
}

}  // namespace packmule::test::postgres
