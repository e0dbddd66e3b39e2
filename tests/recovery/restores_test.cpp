// Sites that go back in time, and are brought level by passes alone.
#include "tests/recovery/backup.hpp"
#include "tests/recovery/shop.hpp"

namespace packmule::test::recovery {
namespace {

const Words parts = {"database", "folder", "both"};

std::string other_than(const std::string& site) { return site == "hq" ? "north" : "hq"; }

/// Every site has the whole sum, or else one of `partial`, and `judge` has logged the row.
void check_counted_or_logged(const Shop& shop, const std::string& judge, const std::string& id,
                             const std::string& whole, const Lines& partial) {
  const auto query = "SELECT quantity FROM stock WHERE id = " + id;
  const auto sum = shop.database("hq").text(query);
  const auto logged = shop.conflicts(judge, {"table", "key.id", "kind"});
  CAPTURE(sum, logged);
  shop.check_all(query, {sum});
  if (sum == whole) return;
  CHECK(std::ranges::count(partial, sum) == 1);
  const auto row = "'stock'|" + id;
  CHECK(std::ranges::count(logged, row + "|'maybe_applied'") +
            std::ranges::count(logged, row + "|'replaced'") >
        0);
}

TEST_EACH_PAIR("after a restore every row is at both ends and every increment counts once", "[recovery]") {
  const std::string restored = GENERATE("hq", "north");
  const std::string part = GENERATE(from_range(parts));
  const std::string other = other_than(restored);
  CAPTURE(restored, part);
  Shop shop(engines);
  shop.load_north();
  const auto write_at_both = [&](int note, int amount) {
    shop.add_note(restored, note);
    shop.add_note(other, note + 1);
    shop.add_stock(restored, 1, amount);
    shop.add_stock(other, 1, 2 * amount);
  };
  write_at_both(10, 1);
  shop.settle(2);
  shop.add_note(restored, 12);  // The backup has these, unscanned.
  shop.add_stock(restored, 2, 1);
  const Backup backup(shop, restored);

  write_at_both(20, 10);
  shop.write(restored, "UPDATE notes SET body = 'edited' WHERE id = 1; DELETE FROM notes WHERE id = 2");
  shop.add_stock(restored, 3, 10);
  shop.add_stock(other, 4, 10);
  shop.settle(2);
  shop.add_note(other, 22);  // These are on their way.
  shop.add_stock(other, 5, 10);
  shop.pass(other);
  backup.restore(part);

  shop.add_note(restored, 30);
  shop.add_note(other, 31);
  shop.write(restored, "DELETE FROM notes WHERE id = 3");
  for (const int id : {3, 4, 5, 6}) shop.add_stock(restored, id, 100);
  for (const int id : {1, 6}) shop.add_stock(other, id, 200);
  shop.recover();

  shop.check_all(Shop::note_ids, {"1", "10", "11", "12", "20", "21", "22", "30", "31"});
  shop.check_all("SELECT body FROM notes WHERE id = 1", {"'edited'"});
  shop.check_all("SELECT * FROM stock WHERE id <> 3 ORDER BY id",
                 {"1|233", "2|1", "4|110", "5|110", "6|300"});
  check_counted_or_logged(shop, "hq", "3", "110", {"10", "100"});
  // Without its log, a database cannot tell a row that is stale from one that it has written.
  if (shop.engine(restored) == Engine::sqlite || part == "folder") {
    auto logged = shop.conflicts("hq", {"table", "key.id"});
    std::erase_if(logged,
                  [](const std::string& entry) { return entry == "'stock'|2" || entry == "'stock'|3"; });
    CAPTURE(logged);
    CHECK(logged.empty());
  }

  write_at_both(40, 1000);
  shop.settle(2);
  shop.check_all("SELECT count(*), (SELECT quantity FROM stock WHERE id = 1) FROM notes", {"11|3233"});
}

TEST_CASE("rows with generated keys come back, and no key is given out twice after a pass", "[recovery]") {
  const std::string restored = GENERATE("hq", "north");
  const auto [engines, part] = GENERATE(
      table<Engines, std::string>({{Engines(), "database"}, {Engines(), "both"}, {both_postgres, "both"}}));
  CAPTURE(restored, part, name_of(engines));
  Shop shop(engines, "CREATE TABLE notes (id INTEGER PRIMARY KEY, body text)", "[tables.notes]");
  shop.load_north();
  const auto insert = [&](const std::string& body) {
    shop.write(restored, "INSERT INTO notes (body) VALUES ('" + body + "')");
  };
  insert("1");
  const Backup backup(shop, restored);
  insert("2");
  shop.settle(2);
  backup.restore(part);
  shop.pass(restored);
  insert("3");
  shop.recover();
  insert("4");
  shop.settle(2);
  shop.check_all("SELECT body FROM notes ORDER BY 1", {"'1'", "'2'", "'3'", "'4'"});
}

TEST_CASE("a restored parent gets from each child what it lost, once", "[recovery]") {
  const std::string part = GENERATE(from_range(parts));
  INFO(part);
  Shop shop;
  shop.invite("hq", "south");
  shop.load_north();
  shop.settle(2);
  const Backup backup(shop, "hq");
  int step = 0;
  const auto write_everywhere = [&](int stock) {
    for (const auto& site : shop.sites) {
      shop.add_note(site, 10 + step);
      shop.add_stock(site, site == "hq" ? stock : 1, 1 << step++);
    }
  };
  write_everywhere(1);
  shop.settle(2);
  shop.add_stock("north", 3, 5);  // South never hears of this before the restore.
  shop.rounds({"north", "hq", "north"}, 1);
  backup.restore(part);
  write_everywhere(2);
  shop.recover();
  shop.check_all(Shop::note_ids, {"1", "2", "3", "10", "11", "12", "13", "14", "15"});
  shop.check_all("SELECT * FROM stock WHERE id < 4 ORDER BY id", {"1|31", "2|32", "3|5"});
}

TEST_CASE("a restored middle site is brought level with its parent and its child", "[recovery]") {
  const std::string part = GENERATE(from_range(parts));
  INFO(part);
  Shop shop;
  shop.load_north({"--sites", "4"});
  shop.publish("north", "local", Shop::usual_rules);
  shop.invite("north", "van", "local");
  shop.settle();
  const Backup backup(shop, "north");
  int step = 0;
  const auto write_everywhere = [&](int stock) {
    for (const auto& site : shop.sites) {
      shop.add_note(site, 10 + step);
      shop.add_stock(site, site == "north" ? stock : 1, 1 << step++);
    }
  };
  write_everywhere(1);
  shop.settle();
  backup.restore(part);
  write_everywhere(2);
  shop.recover();
  shop.check_all(Shop::note_ids, {"1", "2", "3", "10", "11", "12", "13", "14", "15"});
  shop.check_all("SELECT quantity FROM stock WHERE id = 2", {"16"});
  check_counted_or_logged(shop, "north", "1", "47", {"39"});
}

TEST_CASE("a restore leaves each child exactly its own rows and their followers", "[recovery]") {
  const std::string restored = GENERATE("hq", "north");
  const std::string part = GENERATE(from_range(parts));
  CAPTURE(restored, part);
  Shop shop({}, R"(
      CREATE TABLE customers (id int PRIMARY KEY, rep text, secret text);
      CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers);
      INSERT INTO customers VALUES (1, 'n', 'x'), (2, 'n', 'x'), (3, 's', 'x'), (4, 's', 'x'), (5, 'nobody', 'x');
      INSERT INTO orders SELECT id * 10, id FROM customers)",
            R"(
      tables.customers = { subscribe_by = "rep", columns = ["id", "rep"] }
      tables.orders = { follows = "customers" })");
  shop.invite("hq", "north", "all=n");
  shop.invite("hq", "south", "all=s");
  shop.settle();
  const Backup backup(shop, restored);
  shop.write("hq", "UPDATE customers SET rep = CASE id WHEN 2 THEN 's' ELSE 'n' END WHERE id IN (2, 3)");
  shop.write("north", "INSERT INTO customers VALUES (6, 'n'); INSERT INTO orders VALUES (60, 6), (11, 1)");
  shop.write("south", "INSERT INTO orders VALUES (41, 4)");
  shop.settle();
  backup.restore(part);
  shop.write(restored, "INSERT INTO orders VALUES (12, 1)");
  shop.recover();

  const auto orders = "SELECT id FROM orders ORDER BY id";
  CHECK(shop.database("hq").rows(orders) == Lines{"10", "11", "12", "20", "30", "40", "41", "50", "60"});
  // A parent's database that goes back undoes a move between its children, and logs that.
  const bool is_moved = restored == "north" || part == "folder";
  CHECK(shop.database("north").rows(orders) == Lines{"10", "11", "12", is_moved ? "30" : "20", "60"});
  CHECK(shop.database("south").rows(orders) == Lines{is_moved ? "20" : "30", "40", "41"});
  CHECK(shop.conflicts("hq", {"table"}).empty() == is_moved);
  CHECK(rows_at(shop, "north", "customers") == Lines{"1|'n'", is_moved ? "3|'n'" : "2|'n'", "6|'n'"});
  CHECK(shop.database("hq").rows("SELECT id FROM customers WHERE secret IS NULL") == Lines{"6"});
}

TEST_CASE("a backup from before the first pass will do", "[recovery]") {
  const std::string restored = GENERATE("hq", "north");
  const std::string part = GENERATE(from_range(parts));
  CAPTURE(restored, part);
  Shop shop;
  shop.invite("hq", "north");
  const Backup backup(shop, restored);
  shop.settle(2);
  shop.add_note("hq", 10);
  shop.add_note("north", 11);
  for (const auto& site : shop.sites) shop.add_stock(site, 1, 5);
  shop.settle();
  backup.restore(part);
  shop.add_note("hq", 12);
  shop.recover();
  shop.check_all(Shop::note_ids, {"1", "2", "3", "10", "11", "12"});
  check_counted_or_logged(shop, "hq", "1", "10", restored == "hq" && part == "both" ? Lines{"5"} : Lines());
}

TEST_CASE("after a backup that is older than what is kept, each row is at both ends or logged",
          "[recovery]") {
  const std::string restored = GENERATE("hq", "north");
  const std::string part = GENERATE(from_range(parts));
  CAPTURE(restored, part);
  Shop shop;
  shop.load_north({"--keep", "0s"});
  shop.must("north", {"link", "hq", "--keep", "0s"});
  const Backup backup(shop, restored);
  shop.add_note("hq", 10);
  shop.add_note("north", 11);
  shop.add_stock("north", 1, 5);
  shop.settle(4);
  backup.restore(part);
  shop.add_note("hq", 12);
  shop.add_note("north", 13);
  shop.recover();

  const auto held = shop.database("hq").rows(Shop::note_ids);
  const auto logged = shop.conflicts("hq", {"lost.id"});
  CAPTURE(held, logged);
  shop.check_all(Shop::note_ids, held);
  for (const char* id : {"1", "2", "3", "12"}) CHECK(std::ranges::count(held, id) == 1);
  for (const char* id : {"10", "11", "13"})
    CHECK(std::ranges::count(held, id) + std::ranges::count(logged, id) > 0);
  check_counted_or_logged(shop, "hq", "1", "5", {"0"});
}

TEST_CASE("a restore is told once and sends only what differs", "[recovery]") {
  const std::string restored = GENERATE("hq", "north");
  INFO(restored);
  Shop shop({}, many_lines(10'000), "[tables.lines]");
  shop.load_north();
  const Backup backup(shop, restored);
  shop.write(restored, "UPDATE lines SET body = 'edited' WHERE id = 5000");
  shop.settle();
  backup.restore("database");
  CHECK_THAT(shop.attempt(restored, {"check"}).err, says("restored"));
  check_outcome(shop.attempt(restored, {"run"}), 0, {"restored"});
  CHECK(link_status(shop, restored, "state") == "'loading'");
  uintmax_t sent = 0;
  for (const auto& file : shop.files()) sent += file_size(file);
  CHECK(sent + shop.settle(8) < bytes_of_lines(shop, "hq") / 10);
  check_idle(shop, shop.sites);
  shop.check_all("SELECT body FROM lines WHERE id = 5000", {"'edited'"});
  for (const auto& site : shop.sites) shop.must(site, {"check"});
}

}  // namespace
}  // namespace packmule::test::recovery
