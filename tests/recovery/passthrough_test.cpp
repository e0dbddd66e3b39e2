// A parent's SQL at its children.
#include "tests/recovery/backup.hpp"
#include "tests/recovery/shop.hpp"

namespace packmule::test::recovery {
namespace {

constexpr auto count_notes =
    "CREATE TABLE IF NOT EXISTS counts (notes int);\r\nINSERT INTO counts SELECT count(*) FROM notes;\r\n";

void pass_through(const Shop& shop, const std::string& script, Words words = {}) {
  save(shop.path("script.sql"), script);
  words.insert(words.begin(), {"passthrough", "script.sql"});
  shop.must("hq", words);
}

bool has_counts(const Shop& shop, const std::string& site) {
  return std::ranges::count(commands::tables_at(shop, site), "'counts'") > 0;
}

TEST_EACH_PAIR("a script runs once, between the changes around it, and its writes go up", "[recovery]") {
  Shop shop(engines);
  shop.load_north({}, {"--allow-sql"});
  shop.add_note("hq", 10);
  pass_through(shop, std::string("\xEF\xBB\xBF") + count_notes +
                         "UPDATE stock SET quantity = quantity + 1 WHERE id = 1");
  shop.add_note("hq", 11);
  pass_through(shop, std::string("BEGIN;\n") + count_notes + "COMMIT;\n");
  shop.add_note("hq", 12);
  shop.pass("hq");
  shop.must("hq", {"run", "--resend"});
  shop.settle();
  CHECK(rows_at(shop, "north", "counts") == Lines{"4", "5"});
  CHECK_FALSE(has_counts(shop, "hq"));
  shop.check_all("SELECT count(*), (SELECT quantity FROM stock WHERE id = 1) FROM notes", {"6|1"});
  check_idle(shop, shop.sites);
}

TEST_CASE("a script runs only at the children that are named and allow it", "[recovery]") {
  Shop shop;
  shop.invite("hq", "east", "all", {}, {"--allow-sql"});
  shop.invite("hq", "south");
  shop.load_north({}, {"--allow-sql"});
  shop.settle(2);
  pass_through(shop, count_notes, {"--link", "north"});
  check_outcome(shop.attempt("hq", {"passthrough", "script.sql", "--link", "south"}), 1, {"--allow-sql"});
  shop.add_note("hq", 10);
  check_outcome(shop.attempt("hq", {"passthrough", "script.sql"}), 0, {"south"});
  shop.settle(2);
  CHECK(rows_at(shop, "north", "counts") == Lines{"3", "4"});
  CHECK(rows_at(shop, "east", "counts") == Lines{"4"});
  CHECK_FALSE(has_counts(shop, "south"));
  shop.check_all(Shop::note_ids, {"1", "2", "3", "10"});

  shop.must("south", {"link", "hq", "--allow-sql"});
  shop.settle(1);
  pass_through(shop, count_notes, {"--link", "south"});
  shop.settle(2);
  CHECK(rows_at(shop, "south", "counts") == Lines{"4"});

  check_outcome(shop.attempt("hq", {"passthrough", "absent.sql"}), 1, {"absent.sql"});
  check_outcome(shop.attempt("hq", {"passthrough", "script.sql", "--link", "west"}), 1, {"west"});
  check_outcome(shop.attempt("north", {"passthrough", "script.sql", "--link", "hq"}), 1, {"hq"});
}

TEST_CASE("a script that fails holds its link, and leaves nothing behind when it is skipped", "[recovery]") {
  Shop shop(GENERATE(Engines(), both_postgres));
  shop.load_north({}, {"--allow-sql"});
  shop.add_note("hq", 10);
  pass_through(shop, count_notes + std::string("DELETE FROM absent"));
  shop.add_note("hq", 11);
  shop.pass("hq");
  for (int i = 0; i < 2; ++i) check_outcome(shop.attempt("north", {"run"}), 1, {"absent", "skip hq"});
  CHECK(link_status(shop, "north", "state") == "'held'");
  CHECK(rows_at(shop, "north", "notes WHERE id = 11").empty());
  shop.must("north", {"skip", "hq"});
  shop.settle();
  CHECK_FALSE(has_counts(shop, "north"));
  shop.check_all(Shop::note_ids, {"1", "2", "3", "10", "11"});
  for (const auto& site : shop.sites) CHECK(link_status(shop, site, "state") == "'ok'");
}

TEST_CASE("a script has run once after a restore, whichever side of the backup it was on", "[recovery]") {
  const std::string restored = GENERATE("north", "hq");
  const std::string part = GENERATE("database", "folder", "both");
  CAPTURE(restored, part);
  Shop shop;
  shop.load_north({}, {"--allow-sql"});
  pass_through(shop, count_notes);
  const Backup early(shop, "hq");
  shop.settle(2);
  const Backup late(shop, "north");
  pass_through(shop, "INSERT INTO counts VALUES (99)");
  shop.settle(2);
  (restored == "hq" ? early : late).restore(part);
  shop.recover();
  CHECK(rows_at(shop, "north", "counts") == Lines{"3", "99"});
}

TEST_CASE("a script that is first given after a restore runs, though it writes replicated rows",
          "[recovery]") {
  Shop shop;
  shop.load_north({}, {"--allow-sql"});
  shop.settle(2);
  const Backup backup(shop, "north");
  shop.add_note("north", 50);
  shop.settle(2);
  backup.restore("database");
  shop.pass("north");
  pass_through(shop, "DELETE FROM notes");
  shop.recover();
  shop.check_all(Shop::note_ids, {});
}

TEST_CASE("a definition that would run code holds the link until the child allows it", "[recovery]") {
  Shop shop(both_postgres,
            "CREATE TABLE notes (id int PRIMARY KEY, port text DEFAULT current_setting('port'))",
            "[tables.notes]");
  shop.invite("hq", "north");
  shop.add_note("hq", 1);
  shop.pass("hq");
  check_outcome(shop.attempt("north", {"run"}), 1, {"current_setting", "--allow-sql"});
  shop.must("north", {"link", "hq", "--allow-sql"});
  shop.settle(2);
  shop.check_all(Shop::note_ids, {"1"});
}

}  // namespace
}  // namespace packmule::test::recovery
