// The command line, and the commands that look at a site or take it away.
#include "tests/commands/observing.hpp"

namespace packmule::test::commands {

TEST_CASE("the program and each command explain themselves", "[commands]") {
  const Office office;
  const auto overview = office.must("hq", {"--help"}).out;
  for (const std::string command : {"init", "publish", "invite", "join", "run", "exchange", "status", "check",
                                    "conflicts", "link", "inspect", "uninstall"}) {
    CHECK_THAT(overview, says("\n  " + command + " "));
    CHECK_THAT(office.must("hq", {command, "--help"}).out, says("Usage: packmule [-C SITE] " + command));
  }
  CHECK(office.must("hq", {"--version"}).out.starts_with("packmule "));
  CHECK(!fs::exists(office.path("hq")));
}

TEST_CASE("a wrong command line exits with 2 and names the slip", "[commands]") {
  const Pair pair;
  const std::vector<std::pair<Words, std::string>> slips = {
      {{}, "no command"},
      {{"rnu"}, "'rnu'"},
      {{"run", "--res"}, "--res"},
      {{"run", "now"}, "'now'"},
      {{"init", "hq"}, "DATABASE is missing"},
      {{"publish", "p"}, "--table"},
      {{"publish", "p", "--all", "--where", ""}, "--where is empty"},
      {{"publish", "p", "--all", "--where", "1", "--where", "0"}, "twice"},
      {{"publish", "p", "--all", "--direction", "left"}, "--direction"},
      {{"publish", "p.toml", "--where", "1"}, "--where"},
      {{"invite", "b", "--ticket", "t"}, "--subscribe is missing"},
      {{"invite", "b", "--subscribe", "all=", "--ticket", "t"}, "all="},
      {{"invite", "../b", "--subscribe", "all", "--ticket", "t"}, "../b"},
      {{"link", "north", "--every", "5"}, "not a duration"},
      {{"link", "north", "--every", "1 5m"}, "not a duration"},
      {{"link", "north", "--keep", "6M"}, "not a duration"},
      {{"link", "north", "--max-message-size", "big"}, "not a size"},
      {{"link", "north", "--max-message-size", "10"}, "from 1kB"},
      {{"link", "north", "--via", "pigeon://loft"}, "pigeon"}};
  for (const auto& [words, slip] : slips) {
    CAPTURE(words);
    check_outcome(pair.attempt("hq", words), 2, {slip});
  }
}

TEST_EACH_PAIR("status follows a link from loading to ok", "[commands]") {
  const Office office(engines);
  office.init("hq", Pair::notes);
  office.must("hq", {"publish", "all", "--all"});
  office.add_child("hq", "north", "all");
  office.must("hq", {"run"});
  const auto json = office.must("hq", {"status", "--json"}).out;
  CHECK(json_at(json, "$.site") == "'hq'");
  for (const auto& [key, value] :
       {std::pair("name", "'north'"), std::pair("state", "'loading'"), std::pair("unconfirmed", "1"),
        std::pair("conflicts", "0"), std::pair("last_contact", "NULL"), std::pair("differing", "NULL"),
        std::pair("error", "NULL")})
    CHECK(json_at(json, std::string("$.links[0].") + key) == value);
  CHECK(link_status(office, "north", "name") == "'hq'");
  CHECK(link_status(office, "north", "state") == "'loading'");

  office.rounds({"north", "hq"}, 1);
  for (const char* site : {"hq", "north"}) {
    CHECK(link_status(office, site, "state") == "'ok'");
    CHECK(link_status(office, site, "unconfirmed") == "0");
    CHECK(link_status(office, site, "last_contact").ends_with("Z'"));
    CHECK_THAT(office.must(site, {"status"}).out, says(" ok "));
    CHECK_THAT(office.must(site, {"check"}).out, says("ok      carrier") && !says("FAILED"));
  }
}

TEST_CASE("link shows and changes a link's settings", "[commands]") {
  Pair pair;
  fs::create_directory(pair.path("other"));
  pair.must("hq", {"link", "north", "--via", "other", "--every", "90 min", "--max-message-size", "1.5MB"});
  CHECK_THAT(pair.must("hq", {"link", "north"}).out,
             says(pair.path("other")) && says("90m") && says("1500kB") && says("30d"));
  check_outcome(pair.attempt("hq", {"link", "south"}), 1, {"no link named south"});

  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.must("hq", {"run"});
  CHECK(pair.files("other").empty());
  pair.must("hq", {"link", "north", "--every", "0"});
  pair.must("hq", {"run"});
  CHECK(pair.files("other").size() == 1);
}

TEST_EACH_PAIR("inspect shows a message and leaves it in place", "[commands]") {
  Pair pair(engines);
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  pair.must("hq", {"run"});
  const auto file = messages_for(pair, "north").at(0);
  for (const char* site : {"hq", "north"})
    CHECK_THAT(pair.must(site, {"inspect", file}).out, says("insert notes: id = 2, body = 'two'"));
  const auto sealed = pair.must("nowhere", {"inspect", file, "--json"}).out;
  CHECK(json_at(sealed, "$.direction") == "'down'");
  CHECK(json_at(sealed, "$.changes") == "missing");
  check_outcome(pair.attempt("hq", {"inspect", "hq/site.toml"}), 1, {"site.toml", "not a packmule message"});
  CHECK(fs::exists(file));
}

TEST_EACH_PAIR("uninstall leaves the schema as it was and saves the conflict log", "[commands]") {
  const Office office(engines);
  Sql hq = office.database("hq");
  hq(schema_for(engines.parent, Pair::notes));
  Lines before = schema_at(office, "hq");
  office.must("hq", {"init", "hq", office.address("hq")});
  office.must("hq", {"publish", "all", "--all"});
  office.add_child("hq", "north", "all");
  office.rounds({"hq", "north"}, 1);
  hq("UPDATE notes SET body = 'kept'");
  office.database("north")("UPDATE notes SET body = 'precious'");
  office.rounds({"north", "hq"}, 2);

  // SQLite lets nobody drop sqlite_sequence. The child's table was created with AUTOINCREMENT, and keeps it.
  const auto sequence = "'sqlite_sequence'|'CREATE TABLE sqlite_sequence(name,seq)'";
  const auto created = "'notes'|'CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT)'";
  if (engines.parent == Engine::sqlite) before.emplace_back(sequence);
  for (const std::string site : {"hq", "north"}) {
    office.must(site, {"uninstall"});
    for (const auto& entry : schema_at(office, site)) CHECK_THAT(entry, !says("packmule"));
    CHECK(rows_at(office, site, "notes") == Lines{"1|'kept'"});
    check_outcome(office.attempt(site, {"run"}), 1, {"uninstalled"});
  }
  CHECK(schema_at(office, "hq") == before);
  if (engines == Engines{}) CHECK(schema_at(office, "north") == Lines{created, sequence});
  const auto saved = office.files("hq").front();
  REQUIRE(saved.extension() == ".json");
  CHECK(json_at(contents(saved), "$[0].lost.body") == "'precious'");
  office.must("hq", {"init", "hq", office.address("hq")});
}

TEST_EACH_PAIR("uninstall warns only if a peer may lack changes", "[commands]") {
  Pair pair(engines);
  CHECK(pair.must("hq", {"uninstall"}).err.empty());
  pair.north("INSERT INTO notes VALUES (2, 'two')");
  SECTION("that no pass has seen") {}
  SECTION("that are unconfirmed") { pair.must("north", {"run"}); }
  SECTION("that are not captured") { pair.north("ALTER TABLE notes RENAME body TO text"); }
  check_outcome(pair.attempt("north", {"uninstall"}), 0, {"hq may lack changes"});
  CHECK(rows_at(pair, "north", "notes").size() == 2);
}

TEST_CASE("a carrier's trouble is forgotten with the carrier", "[commands]") {
  const Pair pair;
  fs::remove_all(pair.path("drop"));
  pair.attempt("hq", {"run"});
  CHECK_THAT(link_status(pair, "hq", "error"), says("not there"));
  pair.must("hq", {"link", "north", "--via", "none"});
  CHECK(link_status(pair, "hq", "error") == "NULL");
}

TEST_CASE("output that cannot be written is a failure", "[commands]") {
  const Pair pair;
  const Words words = {"sh", "-c", R"("$0" -C hq conflicts --json > /dev/full)", PACKMULE_PROGRAM};
  check_outcome(run({words, pair.path("")}), 1, {"cannot write all of the output"});
}

TEST_CASE("relative paths still work from another folder", "[commands]") {
  Pair pair;
  pair.hq("INSERT INTO notes VALUES (2, 'two')");
  const Scratch elsewhere;
  check_outcome(
      run({{PACKMULE_PROGRAM, "run"}, elsewhere.path(), {"PACKMULE_SITE=" + pair.path("hq").string()}}), 0,
      {});
  check_outcome(run({{PACKMULE_PROGRAM, "run"}, pair.path("north"), {"PACKMULE_SITE="}}), 0, {});
  pair.check_both("notes", {"1|'one'", "2|'two'"});
}

TEST_CASE("the demo runs to its end", "[commands]") {
  const Outcome demo = run({{"bash", PACKMULE_SOURCE "/examples/demo.sh", PACKMULE_PROGRAM}});
  check_outcome(demo, 0, {});
  CHECK_THAT(demo.out, says("update_update") && says("Each branch holds exactly its rows."));
}

}  // namespace packmule::test::commands
