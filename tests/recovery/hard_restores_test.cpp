// Restores after which one end's rows must not give way in silence.
#include "tests/recovery/backup.hpp"
#include "tests/recovery/shop.hpp"

namespace packmule::test::recovery {
namespace {

TEST_CASE("a parent's old folder takes nothing from its database, however many scans ago", "[recovery]") {
  Shop shop;
  shop.load_north();
  const Backup backup(shop, "hq");
  shop.add_note("hq", 10);
  shop.add_note("hq", 11);
  shop.settle(2);
  shop.write("hq", "UPDATE notes SET body = 'new' WHERE id = 10; DELETE FROM notes WHERE id = 11");
  for (int scans = 0; scans < 70; ++scans) {
    shop.add_stock("hq", 1, 1);
    shop.pass("hq");
  }
  backup.restore("folder");
  shop.recover();
  shop.check_all("SELECT * FROM notes WHERE id >= 10", {"10|'new'"});
  shop.check_all("SELECT quantity FROM stock WHERE id = 1", {"70"});
}

TEST_CASE("a child whose folder has lost a batch keeps its writes, and the parent's values are logged",
          "[recovery]") {
  Shop shop({}, Shop::usual_tables, "[tables.notes]\n[tables.stock]\ndirection = \"up\"\n");
  shop.load_north();
  shop.write("north", "INSERT INTO stock VALUES (10, 1)");
  shop.settle(2);
  shop.write("hq", "UPDATE stock SET quantity = 2 WHERE id = 10");
  const Backup backup(shop, "north");
  shop.add_note("north", 10);
  shop.pass("north");
  for (const auto& file : shop.files()) std::filesystem::remove(file);
  backup.restore("folder");
  shop.write("north", "DELETE FROM notes WHERE id = 1");
  shop.recover();
  shop.check_all(Shop::note_ids, {"2", "3", "10"});
  const auto logged = shop.conflicts("hq", {"table", "kind", "lost.quantity"});
  CHECK(std::ranges::count(logged, "'stock'|'replaced'|2") == 1);
}

TEST_CASE("a parent that is restored to before a table existed goes on once that is unpublished",
          "[recovery]") {
  Shop shop;
  shop.load_north();
  const Backup backup(shop, "hq");
  shop.write("hq", "CREATE TABLE later (id int PRIMARY KEY); INSERT INTO later VALUES (1)");
  shop.publish("hq", "all", Shop::usual_rules + std::string("[tables.later]\n"));
  shop.add_note("hq", 10);
  shop.settle(2);
  backup.restore("database");
  check_outcome(shop.attempt("hq", {"run"}), 1, {"later", "publish again"});
  shop.publish("hq", "all", Shop::usual_rules);
  shop.recover();
  shop.check_all(Shop::note_ids, {"1", "2", "3", "10"});
  CHECK(rows_at(shop, "north", "later") == Lines{"1"});
}

TEST_CASE("a restored child runs a script again on level rows, unless it writes replicated ones",
          "[recovery]") {
  Shop shop;
  shop.load_north({}, {"--allow-sql"});
  const Backup backup(shop, "north");
  shop.add_note("hq", 10);
  for (const char* sql : {"CREATE TABLE seen AS SELECT id FROM notes",
                          "INSERT INTO notes SELECT max(id) + 1, 'x' FROM notes"}) {
    save(shop.path("script.sql"), sql);
    shop.must("hq", {"passthrough", "script.sql"});
  }
  shop.settle(3);
  backup.restore("database");
  shop.recover();
  CHECK(shop.database("north").rows("SELECT id FROM seen ORDER BY id") == Lines{"1", "2", "3", "10", "11"});
  shop.check_all(Shop::note_ids, {"1", "2", "3", "10", "11"});
}

TEST_CASE("a child that has answered a restored parent is not doubted again by later ones", "[recovery]") {
  Shop shop({}, Shop::usual_tables,
            "[tables.stock]\nsubscribe_by = \"id\"\nresolve = { quantity = \"add\" }\n");
  const Words children = {"a", "b", "c"};
  for (size_t i = 0; i < children.size(); ++i) shop.invite("hq", children[i], "all=" + std::to_string(i + 1));
  shop.settle(3);
  const Backup backup(shop, "hq");
  shop.write("hq", "UPDATE stock SET quantity = 1");
  shop.settle(3);
  backup.restore("database");
  for (size_t i = 0; i < children.size(); ++i) {
    shop.rounds({"hq", children[i]}, 4);
    shop.add_stock(children[i], static_cast<int>(i) + 1, 100);
  }
  shop.recover();
  CHECK(shop.database("hq").rows("SELECT quantity FROM stock WHERE id <= 3") == Lines{"101", "101", "101"});
  CHECK(shop.conflicts("hq", {"kind"}).empty());
}

TEST_CASE("a row whose key a restored site gave out twice takes its followers to the conflict log",
          "[recovery]") {
  const std::string restored = GENERATE("hq", "north");
  const Engines engines = GENERATE(Engines(), both_postgres);
  CAPTURE(restored, name_of(engines));
  Shop shop(engines,
            "CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer text);"
            "CREATE TABLE parts (name text PRIMARY KEY, buyer text, sale bigint REFERENCES orders (id))",
            "[tables.orders]\n[tables.parts]\n");
  shop.load_north();
  const auto sell = [&](const std::string& buyer) {
    shop.write(restored, "INSERT INTO orders (buyer) VALUES ('" + buyer + "');" +
                             "INSERT INTO parts SELECT buyer, buyer, id FROM orders WHERE buyer = '" + buyer +
                             "'");
  };
  const Backup backup(shop, restored);
  sell("first");
  shop.settle(2);
  backup.restore("database");
  sell("second");
  shop.recover();
  const std::string stays = restored == "hq" ? "'second'" : "'first'";
  shop.check_all("SELECT orders.buyer, parts.buyer FROM parts JOIN orders ON id = sale",
                 {stays + "|" + stays});
  const auto logged = shop.conflicts("hq", {"table", "lost.buyer"});
  for (const std::string table : {"'orders'|", "'parts'|"})
    CHECK(std::ranges::count(logged, table + (restored == "hq" ? "'first'" : "'second'")) > 0);
}

}  // namespace

}  // namespace packmule::test::recovery
