// Bad messages, tickets and databases get a clear word and the right exit code, and cost no data.
#include "tests/commands/observing.hpp"
#include "tests/support/server.hpp"

namespace packmule::test::commands {
namespace {

/// A parent that has written north.ticket, and has the first load waiting.
struct Invited : Office {
  explicit Invited(Engines engines = {}) : Office(engines) {
    init("hq", Pair::notes);
    must("hq", {"publish", "all", "--all"});
    must("hq", {"invite", "north", "--subscribe", "all", "--via", "drop", "--ticket", "north.ticket"});
    must("hq", {"run"});
    ticket = contents(path("north.ticket"));
  }

  Outcome join_with(const std::string& site, const std::string& text) const {
    save(path("given.ticket"), text);
    return attempt(site, {"join", "given.ticket", address(site)});
  }

  std::string ticket;
};

std::string with_line_ends(const std::string& text, const std::string& end) {
  std::string changed;
  for (const char c : text) changed += c == '\n' ? end : std::string(1, c);
  return changed;
}

void set_busy_timeout(const Office& office, const std::string& site, const std::string& duration) {
  const auto file = office.path(site) / "site.toml";
  save(file, contents(file) + "busy_timeout = '" + duration + "'\n");
}

bool is_private(const fs::path& path) {
  return (fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none;
}

}  // namespace

TEST_CASE("a bad message is reported and put aside and its changes come again", "[commands]") {
  Pair pair;
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.must("hq", {"run"});
  const auto file = messages_for(pair, "north").at(0);
  std::string cause;
  SECTION("damaged") {
    std::string bytes = contents(file);
    bytes.back() = static_cast<char>(bytes.back() ^ 1);
    save(file, bytes);
    cause = "damaged";
  }
  SECTION("foreign") {
    const Invited strangers;
    save(file, contents(strangers.files().at(0)));
    cause = "foreign";
  }
  SECTION("something else") {
    save(file, std::string(300, 'x'));
    cause = "not a packmule message";
  }
  SECTION("oversized") {
    fs::resize_file(file, 100'000'000);
    cause = "larger";
  }
  check_outcome(pair.attempt("north", {"run"}), 0, {file.filename(), cause, "put aside"});
  CHECK(fs::exists(file.string() + ".aside"));
  CHECK(rows_at(pair, "north", "notes") == Lines{"1|'one'"});
  CHECK(pair.must("north", {"run"}).err.empty());
  pair.rounds({"hq", "north"}, 4);
  pair.check_both("notes", {"1|'one'", "2|'two'"});
}

TEST_CASE("no byte of a message can be changed unnoticed", "[commands]") {
  Pair pair;
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.must("hq", {"run"});
  const auto file = messages_for(pair, "north").at(0);
  const auto bytes = contents(file);
  fs::remove(file);
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string damaged = bytes;
    damaged[i] = static_cast<char>(damaged[i] ^ (1 << (i % 8)));
    save(file.parent_path() / ("byte" + std::to_string(i) + ".mule"), damaged);
  }
  const Outcome pass = pair.must("north", {"run"});
  for (size_t i = 0; i < bytes.size(); ++i)
    CHECK_THAT(pass.err, says("byte" + std::to_string(i) + ".mule: "));
  CHECK(rows_at(pair, "north", "notes") == Lines{"1|'one'"});
}

TEST_CASE("a ticket works once", "[commands]") {
  const Invited office;
  office.must("north", {"join", "north.ticket", "north.db"});
  check_outcome(office.attempt("twin", {"join", "north.ticket", "twin.db"}), 1, {"already been used"});
  CHECK(!fs::exists(office.path("twin")));
  CHECK(!fs::exists(office.path("twin.db")));
}

TEST_EACH_PAIR("a copy of a used ticket opens nothing new and its holder is told", "[commands]") {
  const Invited office(engines);
  office.must("north", {"join", "north.ticket", office.address("north")});
  office.rounds({"north", "hq"}, 2);
  office.database("hq")("INSERT INTO notes VALUES (2, 'two')");
  office.must("hq", {"run"});

  REQUIRE(office.join_with("twin", office.ticket).code == 0);
  office.attempt("twin", {"run"});
  check_outcome(office.attempt("hq", {"run"}), 0, {"used ticket of north"});
  office.must("north", {"run"});
  check_outcome(office.attempt("twin", {"run"}), 1, {"a ticket works once"});
  CHECK(tables_at(office, "twin").empty());
  CHECK(rows_at(office, "north", "notes") == Lines{"1|'one'", "2|'two'"});
  CHECK(link_status(office, "hq", "state") == "'ok'");
}

TEST_CASE("a mangled ticket is refused and nothing is made", "[commands]") {
  const Invited office;
  const std::string& good = office.ticket;
  const size_t middle = good.find("-----END") - 100;
  std::string mistyped = good;
  mistyped[middle] = good[middle] == '0' ? '1' : '0';
  check_outcome(office.join_with("north", mistyped), 1, {"given.ticket", "damaged"});
  check_outcome(office.join_with("north", good.substr(0, middle) + good.substr(middle + 65)), 1, {"damaged"});
  check_outcome(office.join_with("north", good.substr(0, middle)), 1, {"cut short"});
  check_outcome(office.join_with("north", ""), 1, {"not a ticket"});
  check_outcome(office.attempt("north", {"join", "absent", "north.db"}), 1, {"no file absent"});
  check_outcome(office.attempt("north", {"join", "drop", "north.db"}), 1, {"drop"});
  CHECK(!fs::exists(office.path("north")));
  CHECK(!fs::exists(office.path("north.db")));
  CHECK(office.join_with("north", good).code == 0);
}

TEST_CASE("a ticket survives mail programs and editors", "[commands]") {
  const Invited office;
  std::string text;
  SECTION("quoted") { text = "On Monday you wrote:\n> " + with_line_ends(office.ticket, "\n> ") + "\nAnn"; }
  SECTION("saved on Windows") { text = "\xef\xbb\xbf" + with_line_ends(office.ticket, "\r\n"); }
  SECTION("run together") { text = with_line_ends(office.ticket, " "); }
  check_outcome(office.join_with("north", text), 0, {});
  office.must("north", {"run"});
  CHECK(rows_at(office, "north", "notes") == Lines{"1|'one'"});
}

TEST_CASE("keys and tickets are for their owner alone", "[commands]") {
  const Invited office;
  CHECK(is_private(office.path("north.ticket")));
  fs::create_directory(office.path("north"));
  office.must("north", {"join", "north.ticket", "north.db"});
  office.must("north", {"run"});
  for (const char* site : {"hq", "north"}) {
    REQUIRE(!office.files(site).empty());
    for (const auto& file : office.files(site)) {
      INFO(file);
      CHECK(is_private(file));
    }
  }
  fs::permissions(office.path("hq/packmule-queue"), fs::perms::all);
  check_outcome(office.attempt("hq", {"check"}), 1, {"chmod"});
}

TEST_CASE("a slip of the finger overwrites nothing", "[commands]") {
  const Invited office;
  office.database("full")(Pair::notes);
  save(office.path("letter.txt"), std::string(2000, 'x'));
  check_outcome(office.attempt("hq", {"init", "hq", "full.db"}), 1, {"a site already"});
  check_outcome(office.attempt("second", {"init", "second", "typo.db"}), 1, {"no database"});
  check_outcome(office.attempt("second", {"init", "second", "letter.txt"}), 1, {"letter.txt"});
  check_outcome(office.attempt("hq", {"invite", "b", "--subscribe", "all", "--ticket", "hq.db"}), 1,
                {"not a ticket"});
  for (const char* name : {"second", "typo.db"}) CHECK(!fs::exists(office.path(name)));
  for (const char* site : {"hq", "full"}) CHECK(rows_at(office, site, "notes") == Lines{"1|'one'"});
  office.must("hq", {"check"});
}

TEST_EACH_PAIR("a database that is taken or holds rows is refused and left as it was", "[commands]") {
  const Invited office(engines);
  office.database("full")(Pair::notes);
  const Lines schema = schema_at(office, "full");
  check_outcome(office.attempt("second", {"init", "second", office.address("hq")}), 1,
                {"belongs to the site hq"});
  check_outcome(office.attempt("north", {"join", "north.ticket", office.address("full")}), 1,
                {"already has rows in notes"});
  check_outcome(office.attempt("north", {"join", "north.ticket", office.address("hq")}), 1,
                {"belongs to the site hq"});
  for (const char* name : {"second", "north"}) CHECK(!fs::exists(office.path(name)));
  CHECK(contents(office.path("north.ticket")) == office.ticket);
  CHECK(schema_at(office, "full") == schema);
  for (const char* site : {"hq", "full"}) CHECK(rows_at(office, site, "notes") == Lines{"1|'one'"});
  office.must("hq", {"check"});
}

TEST_CASE("a locked database means try later", "[commands]") {
  Pair pair;
  const std::string site = GENERATE("hq", "north");
  set_busy_timeout(pair, site, "1s");
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  if (site == "north") pair.must("hq", {"run"});
  Sql application = pair.database(site);
  application(site == "hq" ? "BEGIN EXCLUSIVE" : "BEGIN IMMEDIATE");
  check_outcome(pair.attempt(site, {"run"}), 75, {site + ".db", "Nothing is lost"});
  application("COMMIT");
  CHECK(link_status(pair, site, "state") == "'ok'");
  pair.rounds({"hq", "north"}, 1);
  pair.check_both("notes", {"1|'one'", "2|'two'"});
}

TEST_CASE("a read-only database needs a person and loses nothing", "[commands]") {
  Pair pair;
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.north("INSERT INTO notes VALUES (3, 'three')");
  pair.must("hq", {"run"});
  give_to_unprivileged(pair.path(""));
  fs::permissions(pair.path("north.db"), fs::perms::owner_read);
  for (const char* command : {"run", "check"}) {
    Launch launch = pair.launch("north", {command});
    launch.unprivileged = true;
    check_outcome(run(launch), 1, {"north.db", "read-only"});
  }
  fs::permissions(pair.path("north.db"), fs::perms::owner_read | fs::perms::owner_write);
  pair.settle();
  pair.check_both("notes", {"1|'one'", "2|'two'", "3|'three'"});
}

TEST_CASE("a second pass at once is told to try later", "[commands]") {
  Pair pair;
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.must("hq", {"run"});
  pair.north("BEGIN EXCLUSIVE");
  Process first(pair.launch("north", {"run"}));
  await_condition("the first pass collects", [&] { return fs::is_empty(pair.path("drop/north")); });
  check_outcome(pair.attempt("north", {"run"}), 75, {"another pass"});
  pair.north("COMMIT");
  check_outcome(first.wait(), 0, {});
  pair.check_both("notes", {"1|'one'", "2|'two'"});
}

TEST_CASE("a wrong site file is named with its fault", "[commands]") {
  const Invited office;
  const auto file = office.path("hq/site.toml");
  const auto good = contents(file);
  for (const auto& [line, fault] : {std::pair("busy_timeout = 'soon'", "'soon' is not a duration"),
                                    std::pair("busy_timeot = '1s'", "unknown key busy_timeot"),
                                    std::pair("busy_timeout = 1s", "line 3")}) {
    save(file, good + line);
    check_outcome(office.attempt("hq", {"run"}), 1, {"site.toml", fault});
  }
  check_outcome(office.attempt("nowhere", {"run"}), 1, {"nowhere is not a site"});
}

TEST_EACH_PAIR("a limit on the size of files is like a full disk, and loses nothing", "[commands]") {
  Pair pair(engines);
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.must("hq", {"run"});
  // The limit would cut short a file of errors too, so they go through a pipe.
  Launch launch = pair.launch("north", {"run"});
  launch.words.insert(launch.words.begin(), {"bash", "-c", R"((ulimit -f 0; exec "$@") 2>&1 | cat)", "bash"});
  CHECK_THAT(run(launch).out, says("Make room on the site's disk"));
  pair.settle();
  pair.check_both("notes", {"1|'one'", "2|'two'"});
}

}  // namespace packmule::test::commands
