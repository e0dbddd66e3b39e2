// Rows that have drifted apart unseen.
#include <fmt/format.h>

#include "tests/recovery/shop.hpp"

namespace packmule::test::recovery {
namespace {

/// How many rows differ, as `status` says after so many rounds.
std::string verify(const Shop& shop, const Words& words = {"verify", "north"}) {
  shop.must("hq", words);
  shop.rounds({"hq", "north"}, 4);
  return link_status(shop, "hq", "differing");
}

TEST_EACH_PAIR("verify counts the rows that differ, and a repair logs what it replaces", "[recovery]") {
  Shop shop(engines);
  shop.load_north();
  CHECK(link_status(shop, "hq", "differing") == "NULL");
  shop.drift("north", "UPDATE notes SET body = 'drifted' WHERE id = 1; DELETE FROM notes WHERE id = 2");
  shop.drift("hq", "UPDATE stock SET quantity = 7 WHERE id = 1; DELETE FROM notes WHERE id = 3");
  CHECK(verify(shop) == "4");
  CHECK_THAT(shop.attempt("hq", {"status"}).out, says("4 rows"));
  CHECK(rows_at(shop, "north", "notes") == Lines{"1|'drifted'", "3|'c'"});

  shop.must("hq", {"verify", "north", "--repair"});
  shop.rounds({"hq", "north"}, 6);
  shop.check_all("SELECT * FROM notes ORDER BY id", {"1|'a'", "2|'b'"});
  shop.check_all("SELECT quantity FROM stock WHERE id = 1", {"7"});
  const auto logged = shop.conflicts("hq", {"kind", "lost.body"});
  CAPTURE(logged);
  for (const char* entry : {"'replaced'|'drifted'", "'replaced'|'c'"})
    CHECK(std::ranges::count(logged, entry) == 1);
  CHECK(verify(shop, {"verify"}) == "0");
}

TEST_EACH_PAIR("nothing differs, and a repair loses nothing, while both ends write", "[recovery]") {
  Shop shop(engines);
  shop.load_north();
  int writes = 0;
  for (const Words& words : {Words{"verify"}, Words{"verify", "--repair"}}) {
    shop.must("hq", words);
    for (int turn = 0; turn < 10; ++turn) {
      for (const auto& site : shop.sites) {
        shop.add_note(site, 10 + writes++);
        shop.add_stock(site, 1, 1);
      }
      shop.pass(turn % 2 == 0 ? "hq" : "north");
    }
    CHECK(link_status(shop, "hq", "differing") == "0");
  }
  shop.settle();
  shop.check_all("SELECT count(*) - 3, (SELECT quantity FROM stock WHERE id = 1) FROM notes",
                 {fmt::format("{0}|{0}", writes)});
  CHECK(shop.conflicts("hq", {"kind"}).empty());
}

TEST_EACH_PAIR("values that the two ends spell otherwise do not differ", "[recovery]") {
  Shop shop(engines, R"(
      CREATE TABLE things (name text, id uuid, flag boolean, price numeric(10, 2), amount numeric, ratio REAL, day date,
                           made timestamp, seen timestamptz, data json, more jsonb, PRIMARY KEY (name, id));
      INSERT INTO things VALUES
        ('Zoë', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', true, 1.50, 10.250, 0.1, '2027-01-02', '2027-01-02T10:00:00.500',
         '2027-01-02T11:00+01:00', '{"b": 1,  "a": [1.0]}', '{"b":1,"a":2}'),
        ('apple', 'b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', false, 3, 1e3, 2, NULL, NULL, NULL, 'null', NULL))",
            "[tables.things]");
  shop.load_north();
  shop.write(
      "north",
      R"(INSERT INTO things VALUES ('_', 'c0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'true', 0.1 + 0.2, 7.0, 1e-7,
      '2027-01-03', '2027-01-03T00:00', '2027-01-03 00:00:00Z', '[ 1 ]', '{"z":0, "a":1}'))");
  shop.settle();
  CHECK(verify(shop) == "0");
  shop.drift("north",
             "UPDATE things SET price = 1.51 WHERE name = 'Zoë'; UPDATE things SET flag = NULL WHERE name = "
             "'apple'");
  CHECK(verify(shop) == "2");
}

TEST_CASE("verify heeds filters, hidden columns and directions", "[recovery]") {
  Shop shop({}, R"(
      CREATE TABLE customers (id int PRIMARY KEY, rep text, secret text);
      CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers);
      CREATE TABLE readings (id int PRIMARY KEY, level int);
      INSERT INTO customers VALUES (1, 'n', 'x'), (2, 's', 'x'); INSERT INTO orders VALUES (10, 1), (20, 2))",
            R"(
      tables.customers = { subscribe_by = "rep", columns = ["id", "rep"] }
      tables.orders = { follows = "customers" }
      tables.readings = { direction = "up" })");
  shop.invite("hq", "south", "all=s");
  shop.invite("hq", "north", "all=n");
  shop.settle();
  shop.write("north", "INSERT INTO readings VALUES (1, 5)");
  shop.write("south", "INSERT INTO readings VALUES (2, 6)");
  shop.settle();
  const auto differing_after = [&](const Words& words) {
    shop.must("hq", words);
    shop.settle(6);
    Lines counts = {link_status(shop, "hq", "differing", 0), link_status(shop, "hq", "differing", 1)};
    std::ranges::sort(counts);
    return counts;
  };
  shop.drift("hq", "UPDATE customers SET secret = 'y'");
  CHECK(differing_after({"verify"}) == Lines{"0", "0"});
  shop.drift("north", "DELETE FROM orders");
  CHECK(differing_after({"verify"}) == Lines{"0", "1"});
  differing_after({"verify", "--repair"});
  CHECK(rows_at(shop, "north", "orders") == Lines{"10|1"});
  CHECK(rows_at(shop, "hq", "readings") == Lines{"1|5", "2|6"});
  check_outcome(shop.attempt("hq", {"verify", "east"}), 1, {"east"});
  check_outcome(shop.attempt("north", {"verify", "hq"}), 1, {"hq"});
}

TEST_CASE("one drifted row of 100,000 is mended within six rounds for under 2% of the bytes", "[recovery]") {
  Shop shop({.parent = Engine::postgres}, many_lines(100'000), "[tables.lines]");
  shop.load_north();
  const auto row = "SELECT body FROM lines WHERE id = 61803";
  const auto body = shop.database("hq").rows(row);
  shop.drift("north", "UPDATE lines SET body = 'drifted' WHERE id = 61803");
  shop.must("hq", {"verify", "north", "--repair"});
  uintmax_t sent = 0;
  for (const auto& file : shop.files()) sent += file_size(file);
  CHECK(sent + shop.settle(6) < bytes_of_lines(shop, "hq") / 50);
  shop.check_all(row, body);
  CHECK(shop.conflicts("hq", {"kind", "key.id", "lost.body"}) == Lines{"'replaced'|61803|'drifted'"});
}

}  // namespace
}  // namespace packmule::test::recovery
