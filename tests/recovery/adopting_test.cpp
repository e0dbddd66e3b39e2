// Children whose databases hold the data already.
#include "tests/recovery/shop.hpp"

namespace packmule::test::recovery {
namespace {

/// North's copy has one row changed, lacks one and has one more. Returns the bytes that levelled the two.
uintmax_t adopt(Shop& shop, const Words& invitation, const std::string& first) {
  shop.write("north", many_lines(5'000) + R"(;
      UPDATE lines SET body = 'older' WHERE id = 100; DELETE FROM lines WHERE id = 2500; INSERT INTO lines VALUES (9000, 'own'))");
  const auto changed = "SELECT body FROM lines WHERE id = 100";
  const auto body = shop.database("hq").rows(changed);
  shop.invite("hq", "north", "all", invitation, {"--adopt"});
  uintmax_t sent = shop.pass(first);
  shop.write("north", "INSERT INTO lines VALUES (9001, 'meanwhile')");
  sent += shop.settle(8);

  CHECK((rows_at(shop, "north", "lines") == rows_at(shop, "hq", "lines")));
  shop.check_all(changed, body);
  shop.check_all("SELECT count(*), max(id) FROM lines", {"5002|9001"});
  CHECK(shop.conflicts("hq", {"key.id", "lost.body"}) == Lines{"100|'older'"});
  for (const auto& site : shop.sites) CHECK(link_status(shop, site, "state") == "'ok'");
  check_idle(shop, shop.sites);
  return sent;
}

TEST_EACH_PAIR("only differences travel to a child that adopts its rows and runs first", "[recovery]") {
  Shop shop(engines, many_lines(5'000), "[tables.lines]");
  CHECK(adopt(shop, {}, "north") < bytes_of_lines(shop, "hq") / 10);
}

TEST_CASE("a parent that runs first sends a whole load unless it was told of the adoption", "[recovery]") {
  const bool is_told = GENERATE(true, false);
  Shop shop({}, many_lines(5'000), "[tables.lines]");
  const uintmax_t sent = adopt(shop, is_told ? Words{"--adopt"} : Words(), "hq");
  CHECK((sent < bytes_of_lines(shop, "hq") / 10) == is_told);
}

TEST_CASE("adopted rows are not added up, and those outside the subscription stay out", "[recovery]") {
  const std::string first = GENERATE("north", "hq");
  INFO(first);
  const std::string stock = "UPDATE stock SET quantity = 5";
  Shop shop({}, Shop::usual_tables + (";" + stock), R"(
      tables.notes = { where = "id < 3 OR id > 5" }
      tables.stock = { resolve = { quantity = "add" } })");
  shop.write("north",
             Shop::usual_tables + (";" + stock + "; UPDATE notes SET body = 'not ours' WHERE id = 3"));
  shop.invite("hq", "north", "all", {}, {"--adopt"});
  shop.pass(first);
  shop.recover();
  shop.check_all("SELECT DISTINCT quantity FROM stock", {"5"});
  CHECK(rows_at(shop, "hq", "notes") == Lines{"1|'a'", "2|'b'", "3|'c'"});
  CHECK(rows_at(shop, "north", "notes") == Lines{"1|'a'", "2|'b'"});
  CHECK(shop.conflicts("hq", {"lost.body"}) == Lines{"'not ours'"});
}

TEST_CASE("a child whose folder is lost adopts its old database, and keeps its unsent rows", "[recovery]") {
  Shop shop(GENERATE(Engines(), both_postgres), "CREATE TABLE notes (id INTEGER PRIMARY KEY, body text)",
            "[tables.notes]");
  shop.load_north();
  const auto insert = [&](const std::string& site, const std::string& body) {
    shop.write(site, "INSERT INTO notes (body) VALUES ('" + body + "')");
  };
  insert("north", "1");
  shop.settle(2);
  insert("north", "2");
  insert("hq", "3");
  std::filesystem::remove_all(shop.path("north"));
  shop.must("north", {"uninstall", "--database", shop.address("north")});
  shop.sites = {"hq"};
  shop.invite("hq", "north", "all", {"--replace"}, {"--adopt"});
  shop.recover();
  insert("north", "4");
  insert("hq", "5");
  shop.settle(2);
  shop.check_all("SELECT body FROM notes ORDER BY 1", {"'1'", "'2'", "'3'", "'4'", "'5'"});
  CHECK(shop.conflicts("hq", {"kind"}).empty());
}

}  // namespace
}  // namespace packmule::test::recovery
