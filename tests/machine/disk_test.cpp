#include <csignal>

#include "tests/machine/faults.hpp"

namespace packmule::test::machine {
namespace {

/// Gives each pass a little more room than the last, so that the disk fills at every step of a pass in turn.
void fill_at_every_step(Books& books, const std::string& site, const std::string& disk,
                        const Words& message) {
  const std::string other = site == "hq" ? "north" : "hq";
  INFO(site << " with " << disk << " full");
  int refusals = 0;
  for (size_t room = 0;; room += 8192 + room / 2, ++refusals) {
    CAPTURE(room);
    books.write(other, 3000);
    books.must(other, {"run"});
    books.write(site, 3000);
    const Outcome pass = pass_with(small_disk(books, disk, room), books, site);
    if (pass.code == 0) break;
    check_outcome(pass, 75, message);
    REQUIRE(room < 10'000'000);
  }
  CHECK(refusals > 0);
  books.check_recovery();
}

TEST_CASE("a full disk under the queue means try later and loses nothing", "[machine]") {
  const Engine engine = GENERATE(Engine::sqlite, Engine::postgres);
  Books books({engine, engine});
  for (const std::string site : {"hq", "north"})
    fill_at_every_step(books, site, site + "/", {"the site's queue", "Nothing is lost", "Make room"});
}

TEST_CASE("a full disk under a SQLite file means try later and loses nothing", "[machine]") {
  Books books;
  for (const std::string site : {"hq", "north"})
    fill_at_every_step(books, site, site + ".db", {site + ".db", "Nothing is lost", "Make room"});
}

TEST_CASE("a PostgreSQL server whose disk is full means try later and loses nothing", "[machine]") {
  Books books({Engine::postgres, Engine::postgres});
  const std::string site = GENERATE("hq", "north");
  const std::string other = site == "hq" ? "north" : "hq";
  books.database(site)(R"(
    CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'; END $$;
    CREATE TRIGGER no_room BEFORE INSERT ON notes FOR EACH ROW EXECUTE FUNCTION no_room();
    ALTER TABLE notes ENABLE ALWAYS TRIGGER no_room)");
  books.write(other);
  books.must(other, {"run"});
  check_outcome(books.attempt(site, {"run"}), 75, {"No space left on device", "Nothing is lost"});
  books.database(site)("DROP TRIGGER no_room ON notes");
  books.check_recovery();
}

TEST_CASE("a full carrier means try later and is left with no part of a message", "[machine]") {
  Books books({}, {"--max-message-size", "5kB"});
  books.write("hq", 30'000);
  check_outcome(pass_with(small_disk(books, "drop/", 9500), books, "hq"), 75,
                {"drop/north", "No space left"});
  CHECK(books.files().size() == 1);
  for (const std::string site : {"hq", "north"})
    fill_at_every_step(books, site, "drop/", {"No space left", "Nothing is lost", "Make room"});
}

TEST_CASE("a scan that has no room to sort in means try later and loses nothing", "[machine]") {
  Pair pair("CREATE TABLE scans (id INTEGER PRIMARY KEY, seen INTEGER, image BLOB);" + with_series(1, 70) +
            "INSERT INTO scans SELECT n, 0, zeroblob(1000000) FROM series");
  pair.hq("UPDATE scans SET seen = seen + 1");
  Launch launch = pair.launch("hq", {"run"});
  launch.words.insert(launch.words.begin(), {"bash", "-c", R"(ulimit -f 4096; exec "$@")", "bash"});
  const auto files = pair.files("hq");
  check_outcome(run(launch), 75, {"a temporary file in hq/packmule-queue", "Nothing is lost", "Make room"});
  CHECK(pair.files("hq") == files);
  pair.rounds({"hq", "north"}, 1);
  CHECK(pair.north.number("SELECT count(*) FROM scans WHERE seen = 1") == 70);
}

TEST_CASE("an agent that keeps running outlasts a full disk", "[machine]") {
  Books books;
  const std::string disk = GENERATE("north/", "north.db", "drop/");
  CAPTURE(disk);
  books.write("hq");
  books.write("north");
  books.must("hq", {"run"});
  save(books.path("full"), "");
  Launch launch = launch_with(full_disk_while(books, disk, "full"), books, "north", {"run", "--follow"});
  launch.words.insert(launch.words.begin(), {"bash", "-c", R"(exec "$@" 2>errors)", "bash"});
  save(books.path("errors"), "");
  Process agent(launch);
  REQUIRE(eventually([&] { return contents(books.path("errors")).find("Make room") != std::string::npos; }));

  fs::remove(books.path("full"));
  CHECK(eventually([&] {
    return books.attempt("hq", {"run"}).code == 0 && books.has_all("hq") && books.has_all("north");
  }));
  agent.signal(SIGTERM);
  CHECK(agent.wait().code == 0);
  books.check_recovery();
}

TEST_CASE("a join on a full disk leaves the ticket good", "[machine]") {
  Books books;
  books.write("hq");
  books.must("hq", {"invite", "south", "--subscribe", "books", "--ticket", "ticket", "--via", "drop"});
  const Words join = {"join", "ticket", "south.db"};
  for (const char* disk : {"south/packmule-queue", "south.db", "south/site.toml"})
    check_outcome(run(launch_with(small_disk(books, disk, 0), books, "south", join)), 75, {"Make room"});
  books.must("south", join);
  books.rounds({"hq", "south"}, 2);
  CHECK(books.has_all("south"));
}

}  // namespace
}  // namespace packmule::test::machine
