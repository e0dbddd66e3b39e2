// Who gets which rows and columns, and who may change them.
#include "tests/commands/observing.hpp"

namespace packmule::test::commands {
namespace {

/// Forty customers among four reps. Ann works for rep 1 and Bob for rep 2, and neither sees Brazil.
struct MusicStore : Office {
  explicit MusicStore(Engines engines) : Office(engines) {
    init("hq", R"(
      CREATE TABLE reps (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
      CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE, country TEXT,
                              rep INTEGER REFERENCES reps);
      CREATE TABLE invoices (id INTEGER PRIMARY KEY, customer BIGINT REFERENCES customers, total REAL);
      INSERT INTO reps VALUES (1, 'Annabel'), (2, 'Robert'), (3, 'Cecilia'), (4, 'Dmitri');)" +
                   with_series(1, 40) + R"(
      INSERT INTO customers
      SELECT n, 'listener' || n || '@example.org', CASE n % 5 WHEN 0 THEN 'Brazil' ELSE 'Norway' END,
             (n - 1) % 4 + 1 FROM series;
      INSERT INTO invoices SELECT 1000 + id, id, id * 0.99 FROM customers)");
    publish("hq", "sales", R"(
      [tables.reps]
      direction = "down"
      [tables.customers]
      where = "country <> 'Brazil'"
      subscribe_by = "rep"
      [tables.invoices]
      where = "total > 20"
    )");
    add_child("hq", "ann", "sales=1");
    add_child("hq", "bob", "sales=2");
  }

  void settle_and_check_shares() const {
    rounds(sites);
    for (const auto& [child, rep] : {std::pair("ann", "1"), std::pair("bob", "2")}) {
      CHECK(rows_at(*this, child, "customers") ==
            rows_at(*this, "hq", std::string("customers WHERE country <> 'Brazil' AND rep = ") + rep));
      CHECK(rows_at(*this, child, "invoices") == rows_at(*this, "hq", "invoices WHERE total > 20"));
      CHECK(rows_at(*this, child, "reps") == rows_at(*this, "hq", "reps"));
    }
  }

  Lines customers_of(const std::string& site) const {
    return database(site).rows("SELECT id FROM customers ORDER BY id");
  }

  Words sites = {"hq", "ann", "bob"};
};

}  // namespace

TEST_EACH_PAIR("each child holds exactly its rows after edits at both ends", "[commands]") {
  const MusicStore store(engines);
  store.settle_and_check_shares();
  CHECK(store.customers_of("ann") == Lines{"1", "9", "13", "17", "21", "29", "33", "37"});

  store.database("hq")(R"(
    UPDATE customers SET rep = 2 WHERE id = 1;
    UPDATE customers SET country = 'Chile' WHERE id = 5;
    UPDATE customers SET country = 'Brazil' WHERE id = 9;
    UPDATE reps SET name = 'Anna' WHERE id = 1)");
  store.database("ann")(R"(
    INSERT INTO customers VALUES (101, 'new@example.org', 'Peru', 1);
    INSERT INTO invoices VALUES (2001, 101, 25.5);
    UPDATE customers SET country = 'Brazil' WHERE id = 13)");
  store.database("bob")("UPDATE customers SET email = 'moved@example.org' WHERE id = 2");
  store.settle_and_check_shares();

  CHECK(store.customers_of("ann") == Lines{"5", "17", "21", "29", "33", "37", "101"});
  CHECK(store.customers_of("bob").front() == "1");
  CHECK(store.customers_of("hq").size() == 41);
  CHECK(rows_at(store, "hq", "customers WHERE id IN (2, 13)") ==
        Lines{"13|'listener13@example.org'|'Brazil'|1", "2|'moved@example.org'|'Norway'|2"});
  CHECK(rows_at(store, "bob", "invoices WHERE id = 2001") == Lines{"2001|101|25.5"});
  CHECK(link_status(store, "hq", "conflicts") == "0");
  check_idle(store, store.sites);
}

TEST_EACH_PAIR("no message holds readable data", "[commands]") {
  const MusicStore store(engines);
  store.must("hq", {"run"});
  REQUIRE(store.files().size() == 2);
  for (const auto& file : store.files()) {
    const char* zstd_magic = "\x28\xb5\x2f\xfd";
    for (const char* word : {"listener", "Norway", "customers", "Annabel", "CREATE", zstd_magic})
      CHECK_THAT(contents(file), !says(word));
  }
  const auto bobs = messages_for(store, "bob").at(0);
  CHECK_THAT(store.must("bob", {"inspect", bobs}).out, says("listener2@"));
  CHECK_THAT(store.must("ann", {"inspect", bobs}).out, says("sealed") && !says("listener"));
}

TEST_EACH_PAIR("a deleted row goes from its owner and no other child hears of it", "[commands]") {
  const MusicStore store(engines);
  store.rounds(store.sites, 2);
  store.database("hq")(R"(
    DELETE FROM invoices WHERE customer = 2;
    DELETE FROM customers WHERE id = 2;
    UPDATE customers SET country = 'Chile' WHERE id = 1)");
  store.must("hq", {"run"});

  const auto anns = messages_for(store, "ann");
  REQUIRE(anns.size() == 1);
  const auto json = store.must("ann", {"inspect", anns[0], "--json"}).out;
  CHECK(json_at(json, "$.all_changes_shown") == "1");
  CHECK(json_at(json, "$.changes[0].new") == R"('{"id":1,"country":"Chile"}')");
  CHECK(json_at(json, "$.changes[1]") == "missing");

  store.settle_and_check_shares();
  CHECK(store.customers_of("bob").front() == "6");
}

TEST_EACH_PAIR("a child's change outside its subscription is refused and logged", "[commands]") {
  const std::string change = GENERATE("INSERT INTO customers VALUES (101, 'x@example.org', 'Peru', 2)",
                                      "INSERT INTO customers VALUES (101, 'x@example.org', 'Brazil', 1)",
                                      "UPDATE customers SET rep = 2 WHERE id = 1");
  INFO(change);
  const MusicStore store(engines);
  store.rounds(store.sites, 1);
  const Lines before = rows_at(store, "hq", "customers");
  store.database("ann")(change);
  store.settle_and_check_shares();

  CHECK(rows_at(store, "hq", "customers") == before);
  const auto log = store.must("hq", {"conflicts", "--json"}).out;
  CHECK(json_at(log, "$[0].kind") == "'refused'");
  CHECK(json_at(log, "$[0].link") == "'ann'");
}

TEST_EACH_PAIR("a child cannot take another's row by inserting its key", "[commands]") {
  const MusicStore store(engines);
  store.rounds(store.sites, 1);
  const Lines before = rows_at(store, "hq", "customers");
  store.database("ann")("INSERT INTO customers VALUES (2, 'mine@example.org', 'Peru', 1)");
  store.settle_and_check_shares();
  CHECK(rows_at(store, "hq", "customers") == before);
  CHECK_THAT(store.must("hq", {"conflicts"}).out, says("mine@example.org"));
}

TEST_EACH_PAIR("an edit to a customer who has changed rep meanwhile still counts", "[commands]") {
  const MusicStore store(engines);
  store.rounds(store.sites, 1);
  store.database("ann")("UPDATE customers SET email = 'late@example.org' WHERE id = 1");
  store.database("hq")("UPDATE customers SET rep = 2 WHERE id = 1");
  store.settle_and_check_shares();
  CHECK(rows_at(store, "bob", "customers WHERE id = 1") == Lines{"1|'late@example.org'|'Norway'|2"});
}

TEST_EACH_PAIR("a child gets a foreign key only where the rows referred to are sure to come", "[commands]") {
  const MusicStore store(engines);
  store.rounds(store.sites, 1);
  Sql ann = store.database("ann");
  CHECK(tables_referred_to(ann, "customers") == Lines{"'reps'"});
  CHECK(tables_referred_to(ann, "invoices").empty());
  CHECK(ann.rows("SELECT id FROM customers WHERE rep NOT IN (SELECT id FROM reps)").empty());
}

TEST_EACH_PAIR("columns that are left out never reach a child and survive its edits", "[commands]") {
  const Office office(engines);
  office.init("hq", R"(
    CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, salary INTEGER NOT NULL DEFAULT 7);
    CREATE INDEX by_salary ON staff (salary);
    INSERT INTO staff VALUES (1, 'Ann', 900))");
  office.publish("hq", "names", "[tables.staff]\ncolumns = ['id', 'name']");
  office.add_child("hq", "north", "names");
  office.rounds({"hq", "north"}, 2);
  for (const auto& entry : schema_at(office, "north")) CHECK_THAT(entry, !says("salary"));

  office.database("hq")("UPDATE staff SET salary = 950");
  check_idle(office, {"hq", "north"});
  office.database("north")("UPDATE staff SET name = 'Anna'; INSERT INTO staff VALUES (2, 'Bob')");
  office.rounds({"north", "hq"});
  CHECK(rows_at(office, "hq", "staff") == Lines{"1|'Anna'|950", "2|'Bob'|7"});
  CHECK(rows_at(office, "north", "staff") == Lines{"1|'Anna'", "2|'Bob'"});
}

TEST_CASE("a column that is left out is told from keywords and strings", "[commands]") {
  const Office office;
  office.init("hq", R"(
    CREATE TABLE t (a INT, b INT CHECK (CAST(b AS text) <> x'00'), "desc", text, x, secret,
                    PRIMARY KEY (a, b DESC), UNIQUE ('secret'), CHECK (a > 0 OR NOT secret));
    CREATE INDEX kept ON t (b DESC);
    CREATE INDEX by_string ON t (a, 'secret' DESC);
    CREATE INDEX by_keyword ON t (a, desc DESC);
    CREATE INDEX partial ON t (a) WHERE secret > 1;
    INSERT INTO t (a, b) VALUES (1, 2))");
  office.publish("hq", "some", "[tables.t]\ncolumns = ['a', 'b']");
  office.add_child("hq", "north", "some");
  office.rounds({"hq", "north"}, 2);
  CHECK(rows_at(office, "north", "t") == Lines{"1|2"});
  for (const auto& entry : schema_at(office, "north")) CHECK_THAT(entry, !says("secret"));
  Sql north = office.database("north");
  CHECK(north.rows("SELECT name FROM pragma_index_list('t') WHERE origin = 'c'") == Lines{"'kept'"});
  CHECK(north.number("SELECT count(*) FROM sqlite_master WHERE name = 't' AND sql LIKE '%CAST%'") == 1);
}

TEST_EACH_PAIR("a child's write to a down table is logged and put back", "[commands]") {
  const MusicStore store(engines);
  store.rounds(store.sites, 1);
  store.database("ann")("UPDATE reps SET name = 'Boss' WHERE id = 1; DELETE FROM reps WHERE id = 4");
  store.settle_and_check_shares();
  CHECK(rows_at(store, "ann", "reps") == Lines{"1|'Annabel'", "2|'Robert'", "3|'Cecilia'", "4|'Dmitri'"});
  CHECK_THAT(store.must("hq", {"conflicts"}).out, says("Boss"));
}

TEST_EACH_PAIR("an up table gathers the children's rows and sends none down", "[commands]") {
  const Office office(engines);
  office.init("hq",
              "CREATE TABLE readings (id TEXT PRIMARY KEY, v INT); INSERT INTO readings VALUES ('h', 0)");
  office.must("hq", {"publish", "meters", "--table", "readings", "--direction", "up"});
  for (const std::string child : {"a", "b"}) {
    office.add_child("hq", child, "meters");
    office.rounds({"hq", child}, 1);
    office.database(child)("INSERT INTO readings VALUES ('" + child + "', 1)");
  }
  office.rounds({"a", "b", "hq"}, 2);
  office.database("a")("UPDATE readings SET v = 2");
  office.rounds({"a", "b", "hq"}, 2);
  CHECK(rows_at(office, "hq", "readings") == Lines{"'a'|2", "'b'|1", "'h'|0"});
  CHECK(rows_at(office, "a", "readings") == Lines{"'a'|2"});
}

TEST_EACH_PAIR("a row that is purged before any pass still reaches a parent that keeps all", "[commands]") {
  const Office office(engines);
  office.init("hq", "CREATE TABLE readings (id TEXT PRIMARY KEY, value INT)");
  office.must("hq", {"publish", "all", "--all", "--direction", "up", "--no-deletes"});
  office.add_child("hq", "north", "all");
  office.rounds({"hq", "north"}, 1);
  Sql north = office.database("north");
  north("INSERT INTO readings VALUES ('a', 1)");
  office.rounds({"north", "hq"}, 1);
  north("INSERT INTO readings VALUES ('b', 2); UPDATE readings SET value = value * 10; DELETE FROM readings");
  office.rounds({"north", "hq"});
  CHECK(rows_at(office, "hq", "readings") == Lines{"'a'|10", "'b'|20"});
  CHECK(rows_at(office, "north", "readings").empty());
}

}  // namespace packmule::test::commands
