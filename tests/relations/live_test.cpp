// Subscriptions and publications that change while children hold their rows.
#include "tests/relations/firm.hpp"

namespace packmule::test::relations {

TEST_EACH_PARENT("overlapping subscriptions send a row once and keep it while one covers it") {
  Firm firm(engines, music_store, sales + sold_tracks);
  firm.must("hq", {"subscribe", "ann", "sales=2"});
  firm.must("hq", {"run"});
  CHECK(firm.mail("ann") == Lines{"insert customers 4", "insert invoices 40", "insert lines 400",
                                  "insert lines 401", "insert tracks 4"});
  firm.settle(1);
  firm.hq("UPDATE customers SET rep = 2 WHERE id = 1; UPDATE tracks SET title = 'x' WHERE id = 5");
  firm.must("hq", {"run"});
  CHECK(firm.mail("ann") == Lines{"update customers 1", "update tracks 5"});
  firm.settle(1);
  firm.publish("hq", "first", "tables.invoices.where = 'id <= 20'");
  firm.must("hq", {"subscribe", "ann", "first"});
  firm.must("hq", {"unsubscribe", "ann", "sales=1"});
  firm.settle();
  CHECK(firm.ids("ann", "invoices") == "10 20 40");
  CHECK(firm.ids("ann", "tracks") == "1 4 5");

  firm.write("hq", "UPDATE customers SET rep = 1 WHERE id = 4; UPDATE customers SET rep = 3 WHERE id = 3");
  firm.must("hq", {"subscribe", "ann", "sales=1"});
  firm.write("hq", "UPDATE customers SET rep = 3 WHERE id = 4");
  CHECK(firm.ids("ann", "lines") == "100 101 200 201");
  CHECK(firm.ids("hq", "lines") == "100 101 200 201 300 301 400 401");
}

TEST_EACH_PARENT("a subscription that cannot be is refused") {
  const Firm firm(engines, music_store, sales);
  firm.publish("hq", "names", "tables.customers.columns = ['id', 'name']");
  check_outcome(firm.attempt("hq", {"subscribe", "ann", "names"}), 1, {"customers", "different columns"});
  check_outcome(firm.attempt("hq", {"subscribe", "ann", "sales"}), 1, {"sales=VALUE"});
  check_outcome(firm.attempt("hq", {"subscribe", "ann", "none"}), 1, {"no publication named none"});
  check_outcome(firm.attempt("hq", {"unsubscribe", "ann", "sales=2"}), 1, {"It has: sales=1"});
  check_outcome(firm.attempt("ann", {"subscribe", "hq", "sales=2"}), 1, {"parent"});
  check_outcome(firm.attempt("ann", {"retire", "hq"}), 1, {"parent"});
  CHECK_THAT(firm.must("hq", {"subscribe", "ann", "sales=1"}).out, says("already"));
  firm.must("hq", {"run"});
  CHECK(firm.mail("ann").empty());
}

TEST_EACH_PARENT("a dry run counts what a new definition then sends") {
  Firm firm(engines, music_store + "CREATE TABLE active (id INT); INSERT INTO active VALUES (1), (2)", sales);
  const auto narrower = sales + "where = 'id IN (SELECT id FROM active)'\n" + sold_tracks;
  const Lines before = schema_at(firm, "hq");
  const Outcome dry = firm.try_publish(narrower, {"--dry-run"});
  CHECK_THAT(dry.out, says("ann  lines      gains 0 rows  loses 2 rows"));
  CHECK_THAT(dry.out, says("ann  tracks     gains 3 rows  loses 0 rows"));
  CHECK(schema_at(firm, "hq") == before);
  firm.must("hq", {"run"});
  CHECK(firm.mail("ann").empty());

  firm.publish("hq", "sales", narrower);
  firm.must("hq", {"run"});
  CHECK(firm.mail("ann") == Lines{"insert tracks 1", "insert tracks 2", "insert tracks 5",
                                  "removal customers 3", "removal invoices 30", "removal lines 300",
                                  "removal lines 301"});
}

TEST_EACH_PARENT("what a child wrote before it heard of a change is accepted") {
  const std::string change = GENERATE("unsubscribe", "filter", "table", "direction", "column");
  INFO(change);
  Firm firm(engines, music_store, sales);
  firm.database("ann")(
      R"(UPDATE customers SET name = 'late' WHERE id = 1; INSERT INTO invoices VALUES (11, 1, 3);
                          INSERT INTO lines VALUES (110, 11, 5); DELETE FROM lines WHERE id = 100)");
  if (change == "unsubscribe") firm.must("hq", {"unsubscribe", "ann", "sales=1"});
  if (change == "filter") firm.publish("hq", "sales", sales + "where = 'id > 1'");
  if (change == "table") firm.publish("hq", "sales", "tables.customers.subscribe_by = 'rep'");
  if (change == "direction") firm.publish("hq", "sales", sales + "direction = 'down'");
  if (change == "column") firm.publish("hq", "sales", sales + "columns = ['id', 'rep']");
  firm.must("hq", {"run"});
  firm.settle();
  CHECK(firm.conflicts().empty());
  CHECK(firm.ids("hq", "customers WHERE name = 'late'") == "1");
  CHECK(firm.ids("hq", "lines") == "101 110 200 201 300 301 400 401");
  CHECK(firm.ids("ann", "invoices") == (change == "filter"                             ? "20 30"
                                        : change == "unsubscribe" || change == "table" ? ""
                                                                                       : "10 11 20 30"));
  if (change != "direction") return;
  firm.write("ann", "UPDATE customers SET name = 'too late'");
  check_sales(firm, "ann", "1");
  CHECK(firm.ids("hq", "customers WHERE name = 'too late'").empty());
}

TEST_EACH_PAIR("a table that leaves is no longer replicated and comes back level", "[relations]") {
  Firm firm(engines, music_store, sales + "[tables.tracks]");
  firm.publish("hq", "sales", sales);
  firm.settle();
  CHECK(firm.ids("ann", "tracks").empty());
  firm.write("hq", "UPDATE tracks SET title = 'x'; DELETE FROM tracks WHERE id = 6");
  CHECK(firm.ids("ann", "tracks").empty());
  firm.write("ann", "INSERT INTO tracks VALUES (9, 'local')");
  CHECK(firm.ids("hq", "tracks") == "1 2 3 4 5");

  firm.publish("hq", "sales", sales + "[tables.tracks]");
  firm.settle(3);
  firm.write("ann", "UPDATE tracks SET title = 'y' WHERE id = 1");
  CHECK(firm.ids("hq", "tracks WHERE title = 'y'") == "1");
  firm.check_holds("ann", "tracks");
  check_sales(firm, "ann", "1");
}

TEST_EACH_PAIR("a foreign key goes once the child is not sure to have the rows referred to", "[relations]") {
  Firm firm(engines, music_store, sales + "[tables.tracks]");
  firm.publish("hq", "sales", sales + "[tables.tracks]\nwhere = 'id = 1'");
  firm.settle();
  Sql ann = firm.database("ann");
  CHECK(tables_referred_to(ann, "lines") == Lines{"'invoices'"});
  obey_foreign_keys(ann, true);
  CHECK(ann.attempt("INSERT INTO lines VALUES (102, 10, 2)"));
  firm.settle();
  CHECK(firm.ids("hq", "lines WHERE track = 2") == "102 200");
  check_sales(firm, "ann", "1");
}

TEST_EACH_PARENT("a table that only went up for a while comes back level") {
  Firm firm(engines, music_store, "[tables.tracks]", {{"ann", "sales"}});
  firm.publish("hq", "sales", "tables.tracks.direction = 'up'");
  firm.write("hq", "UPDATE tracks SET title = 'x'; DELETE FROM tracks WHERE id = 6");
  CHECK(firm.ids("ann", "tracks WHERE title <> 'x'") == "1 2 3 4 5 6");
  firm.database("ann")("INSERT INTO tracks VALUES (9, 'late')");
  firm.publish("hq", "sales", "[tables.tracks]");
  firm.settle(3);
  CHECK(firm.ids("hq", "tracks") == "1 2 3 4 5 9");
  firm.check_holds("ann", "tracks");

  firm.publish("hq", "sales", "tables.tracks.direction = 'up'");
  firm.must("hq", {"unsubscribe", "ann", "sales"});
  firm.settle();
  firm.check_holds("ann", "tracks");
}

TEST_EACH_PAIR("columns with constraints are lost and gained", "[relations]") {
  Firm firm(engines, R"(
    CREATE TABLE kinds (id INT PRIMARY KEY);
    CREATE TABLE t (id INT PRIMARY KEY, code TEXT UNIQUE, n INT NOT NULL DEFAULT 4 CHECK (n > 0),
                    kind INT REFERENCES kinds, made INT DEFAULT (abs(-7)), CHECK (n < id + 100));
    CREATE INDEX by_both ON t (kind, n);
    INSERT INTO kinds VALUES (1); INSERT INTO t VALUES (1, 'a', 1, 1, 1), (2, NULL, 2, NULL, 2))",
            "[tables.kinds]\n[tables.t]", {{"ann", "sales"}});
  firm.publish("hq", "sales", "[tables.kinds]\n[tables.t]\ncolumns = ['id']");
  firm.write("hq", "UPDATE t SET n = 9 WHERE id = 1");
  CHECK(rows_at(firm, "ann", "t") == Lines{"1", "2"});

  firm.database("ann")("INSERT INTO t VALUES (3)");
  firm.publish("hq", "sales", "[tables.kinds]\n[tables.t]");
  firm.must("hq", {"run"});
  firm.settle();
  CHECK(rows_at(firm, "hq", "t") == Lines{"1|'a'|9|1|1", "2|NULL|2|NULL|2", "3|NULL|4|NULL|7"});
  firm.check_holds("ann", "t");
  firm.write("ann", "UPDATE t SET code = 'c' WHERE id = 3");
  CHECK(firm.ids("hq", "t WHERE code = 'c'") == "3");
}

TEST_EACH_PARENT("a child's own table keeps a lost column unreplicated") {
  Firm firm(engines, music_store, "[tables.tracks]", {});
  firm.database("ann")("CREATE TABLE tracks (id INT PRIMARY KEY, title TEXT)");
  firm.grow("hq", "ann", "sales");
  firm.publish("hq", "sales", "tables.tracks.columns = ['id']");
  firm.write("hq", "UPDATE tracks SET title = 'hq' WHERE id = 1");
  firm.write("ann", "UPDATE tracks SET title = 'ann' WHERE id = 2");
  CHECK(rows_at(firm, "ann", "tracks WHERE id < 3") == Lines{"1|'a'", "2|'ann'"});
  CHECK(rows_at(firm, "hq", "tracks WHERE id < 3") == Lines{"1|'hq'", "2|'b'"});
  firm.publish("hq", "sales", "[tables.tracks]");
  firm.settle(4);  // The child's values go up, and are answered.
  firm.check_holds("ann", "tracks");
}

TEST_EACH_PARENT("a column that both ends add costs the child no foreign key") {
  Firm firm(engines, music_store, sales);
  Sql ann = firm.database("ann");
  ann("ALTER TABLE lines ADD COLUMN note TEXT");
  firm.hq("ALTER TABLE lines ADD COLUMN note TEXT; UPDATE lines SET note = 'x'");
  firm.settle(4);
  check_sales(firm, "ann", "1");
  CHECK(tables_referred_to(ann, "lines") == Lines{"'invoices'"});
}

TEST_EACH_PARENT("a column that is gained or lost passes through a middle site") {
  Firm firm(engines, music_store, "tables.customers.columns = ['id', 'rep']", {{"ann", "sales"}});
  firm.publish("ann", "round", "[tables.customers]");
  firm.grow("ann", "van", "round");
  firm.publish("hq", "sales", "[tables.customers]");
  firm.settle(3);
  firm.check_holds("van", "customers");
  firm.publish("hq", "sales", "tables.customers.columns = ['id', 'name']");
  firm.database("van")("UPDATE customers SET name = 'x' WHERE id = 1");
  firm.settle(3);
  CHECK(rows_at(firm, "van", "customers WHERE id < 3") == Lines{"1|'x'", "2|'Ben'"});
  CHECK(rows_at(firm, "hq", "customers WHERE id < 3") == Lines{"1|1|'x'", "2|1|'Ben'"});
}

TEST_EACH_PARENT("a new conflict rule takes effect at both ends") {
  Firm firm(engines, music_store, "[tables.invoices]", {{"ann", "sales"}});
  firm.publish("hq", "sales", "tables.invoices.resolve = { total = 'add' }");
  firm.must("hq", {"run"});
  CHECK(firm.mail("ann").empty());
  firm.settle();
  firm.hq("UPDATE invoices SET total = total + 2");
  firm.write("ann", "UPDATE invoices SET total = total + 3");
  firm.settle(1);
  CHECK(firm.ids("hq", "invoices WHERE total = 5") == "10 20 30 40 90");
  firm.check_holds("ann", "invoices");
}

TEST_EACH_PAIR("a table that becomes writable generates keys of the child's own", "[relations]") {
  Firm firm(engines, "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t (v) VALUES ('first')",
            "tables.t.direction = 'down'", {{"ann", "sales"}});
  firm.publish("hq", "sales", "[tables.t]");
  firm.settle();
  firm.hq("INSERT INTO t (v) VALUES ('hq')");
  firm.write("ann", "INSERT INTO t (v) VALUES ('ann')");
  CHECK(rows_at(firm, "hq", "t").size() == 3);
  firm.check_holds("ann", "t");
}

TEST_EACH_PARENT("a retired child keeps its rows and is neither heard nor written to") {
  Firm firm(engines, music_store, sales, {{"ann", "sales=1"}, {"bob", "sales=2"}});
  firm.hq("UPDATE customers SET rep = 2 WHERE id = 1");
  firm.must("hq", {"retire", "ann"});
  firm.database("ann")("UPDATE customers SET name = 'gone'");
  firm.must("ann", {"run"});
  firm.attempt("hq", {"run"});
  firm.rounds({"bob", "hq"}, 2);
  CHECK(firm.ids("hq", "customers WHERE name = 'gone'").empty());
  CHECK(firm.ids("ann", "invoices") == "10 20 30");
  CHECK(firm.mail("ann").empty());
  CHECK(link_status(firm, "hq", "state", 1) == "missing");
  check_sales(firm, "bob", "2");

  firm.sites = {"bob", "hq"};
  firm.grow("hq", "cat", "sales=1");
  firm.write("hq", "UPDATE customers SET rep = 3 - rep");
  check_sales(firm, "cat", "1");
  check_sales(firm, "bob", "2");
}

}  // namespace packmule::test::relations
