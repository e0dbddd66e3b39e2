// What `publish` and `invite` accept, and what they refuse.
#include "tests/commands/observing.hpp"

namespace packmule::test::commands {
namespace {

struct Shop : Office {
  explicit Shop(Engines engines = {}) : Office(engines) {
    init("hq", R"(
      CREATE TABLE orders (id INTEGER PRIMARY KEY, region TEXT NOT NULL, note TEXT);
      CREATE TABLE stock (id INTEGER PRIMARY KEY, count INTEGER);
      CREATE TABLE keyless (line TEXT);
      CREATE VIEW recent AS SELECT * FROM orders;
      INSERT INTO orders VALUES (1, 'north', 'a'), (2, 'south', 'b'), (3, 'north', NULL))");
    schema = schema_at(*this, "hq");
  }

  void check_nothing_is_published() const {
    CHECK(schema_at(*this, "hq") == schema);
    check_outcome(attempt("hq", {"invite", "north", "--subscribe", "sales", "--ticket", "t"}), 1,
                  {"no publication named sales"});
    CHECK(!fs::exists(path("t")));
  }

  Lines schema;
};

}  // namespace

TEST_EACH_PAIR("all faults of a definition are listed at once and nothing changes", "[commands]") {
  const Shop shop(engines);
  save(shop.path("sales.toml"), R"(
    [tables.orders]
    where = "regoin = 'north'"
    subscribe_by = "owner"
    columns = ["note"]
    [tables.stock]
    direction = "sideways"
    wehre = "count > 0"
    [tables.keyless]
    [tables.recent]
    [tables.absent]
  )");
  check_outcome(shop.attempt("hq", {"publish", "sales.toml"}), 1,
                {"9 faults", "regoin", "names owner", "leaves out id", "leaves out region",
                 "line 7: direction", "wehre", "keyless: it has no primary key", "recent: it is a view",
                 "absent: there is no such table", "Nothing was changed"});
  shop.check_nothing_is_published();
}

TEST_CASE("a definition that is not TOML is refused with its line", "[commands]") {
  const Shop shop;
  save(shop.path("sales.toml"), "[tables.orders]\nwhere = id > 1");
  check_outcome(shop.attempt("hq", {"publish", "sales.toml"}), 1, {"sales has 1 fault", "line 2"});
  shop.check_nothing_is_published();
}

TEST_CASE("a wrong WHERE is refused", "[commands]") {
  const Shop shop;
  for (const char* where : {"region = ", "region = north", "region = \"north\"", "1; DROP TABLE stock",
                            "1) OR (1", "id = ?", "random() > 0", "note > date('now')",
                            "id < unixepoch('subsec')", "count(*) > 0", "id IN (SELECT nothing FROM stock)",
                            "id IN (SELECT rootpage FROM sqlite_schema)", "unknown(id)", " ", "-- to do"}) {
    INFO(where);
    check_outcome(shop.attempt("hq", {"publish", "sales", "--table", "orders", "--where", where}), 1,
                  {"orders: the WHERE is wrong"});
  }
  shop.check_nothing_is_published();
}

TEST_CASE("a WHERE picks the same rows in the first load and later as it does in a query", "[commands]") {
  const std::string where = GENERATE("name = 'ann'", "n = '2'", "t.n > 1 -- a remark",
                                     "twice = 4 OR name ISNULL", "name LIKE 'A%' AND name <> 'select;'");
  INFO(where);
  const Office office;
  office.init("hq", R"(
    CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, n INTEGER, twice AS (2 * n));
    INSERT INTO t VALUES (1, 'ANN', 1), (2, 'Bob', 2), (3, NULL, NULL))");
  office.must("hq", {"publish", "some", "--table", "t", "--where", where});
  office.add_child("hq", "north", "some");
  office.rounds({"hq", "north"}, 1);
  office.database("hq")("INSERT INTO t SELECT id + 10, name, n FROM t");
  office.rounds({"hq", "north"}, 1);
  CHECK(rows_at(office, "north", "t").size() >= 2);
  CHECK(rows_at(office, "north", "t") == rows_at(office, "hq", "t WHERE " + where));
}

TEST_CASE("a rule that cannot be kept is refused and not ignored", "[commands]") {
  const Shop shop;
  save(shop.path("sales.toml"), "[tables.stock]\nfollows = 'orders'\nresolve = 'toss'\ndeletes = 'no'");
  check_outcome(shop.attempt("hq", {"publish", "sales.toml"}), 1, {"follows", "resolve", "deletes"});
  shop.check_nothing_is_published();
}

TEST_EACH_PAIR("a dry run counts the rows and changes nothing", "[commands]") {
  const Shop shop(engines);
  const auto dry =
      shop.must("hq", {"publish", "sales", "--table", "ORDERS", "--where", "id > 1", "--dry-run"});
  CHECK_THAT(dry.out, says("orders  2 rows"));
  shop.check_nothing_is_published();
}

TEST_EACH_PAIR("a required column may be left out only where children cannot write", "[commands]") {
  const Shop shop(engines);
  Words publish = {"publish", "sales", "--table", "orders", "--columns", "id, note"};
  check_outcome(shop.attempt("hq", publish), 1, {"leaves out region"});
  publish.insert(publish.end(), {"--direction", "down", "--subscribe-by", "region"});
  shop.must("hq", publish);
  check_outcome(shop.attempt("hq", {"invite", "north", "--subscribe", "sales", "--ticket", "t"}), 1,
                {"sales=VALUE"});
  shop.add_child("hq", "north", "sales=north");
  shop.rounds({"hq", "north"}, 1);
  CHECK(rows_at(shop, "north", "orders") == Lines{"1|'a'", "3|NULL"});
}

TEST_EACH_PAIR("publishing all passes over what is excluded or has no key", "[commands]") {
  const Shop shop(engines);
  CHECK_THAT(shop.must("hq", {"publish", "sales", "--all", "--exclude", "stock"}).out,
             says("Passed over keyless: it has no primary key"));
  shop.add_child("hq", "north", "sales");
  shop.rounds({"hq", "north"}, 1);
  CHECK(tables_at(shop, "north") == Lines{"'orders'"});
}

TEST_EACH_PAIR("a row stays while any of a child's subscriptions covers it", "[commands]") {
  const Shop shop(engines);
  shop.must("hq", {"publish", "sales", "--table", "orders", "--subscribe-by", "region"});
  shop.add_child("hq", "north", "sales=north", {"--via", "drop", "--subscribe", "sales=east"});
  shop.rounds({"hq", "north"}, 1);
  shop.database("hq")("UPDATE orders SET region = CASE id WHEN 3 THEN 'west' ELSE 'east' END");
  shop.rounds({"hq", "north"}, 1);
  CHECK(rows_at(shop, "north", "orders") == Lines{"1|'east'|'a'", "2|'east'|'b'"});
}

}  // namespace packmule::test::commands
