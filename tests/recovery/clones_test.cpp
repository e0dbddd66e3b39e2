// Two copies of one site.
#include "tests/recovery/backup.hpp"
#include "tests/recovery/shop.hpp"

namespace packmule::test::recovery {
namespace {

TEST_CASE("a copied site holds its link until skip, and nothing that it sent is dropped", "[recovery]") {
  const Engines engines = GENERATE(Engines(), both_postgres);
  const bool keeps_writing = GENERATE(false, true);
  const std::string survivor = GENERATE("north", "twin");
  CAPTURE(name_of(engines), keeps_writing, survivor);
  Shop shop(engines);
  shop.load_north();
  Backup(shop, "north").clone_as("twin");
  const auto write_at = [&](const std::string& copy, int round) {
    shop.add_note(copy, (copy == survivor ? 100 : 200) + round);
    shop.add_stock(copy, 1, (copy == survivor ? 1 : 1 << 10) << round);
  };

  Outcome at_parent;
  int rounds = 0;
  for (; rounds < 8 && at_parent.code == 0; ++rounds) {
    for (const char* copy : {"north", "twin"}) {
      if (rounds == 0 || keeps_writing) write_at(copy, rounds);
      shop.attempt(copy, {"run"});
    }
    at_parent = shop.attempt("hq", {"run"});
  }
  check_outcome(at_parent, 1, {"two sites use the name", "north", "skip"});
  CHECK(link_status(shop, "hq", "state") == "'held'");
  check_outcome(shop.attempt("hq", {"run"}), 1, {"two sites use the name"});

  shop.must("hq", {"skip", "north"});
  shop.sites = {survivor, "hq"};
  shop.recover();
  const auto held = shop.database("hq").rows(Shop::note_ids);
  const auto logged = shop.conflicts("hq", {"lost.id"});
  CAPTURE(held, logged);
  shop.check_all(Shop::note_ids, held);
  const auto is_somewhere = [&](int id) {
    return std::ranges::count(held, std::to_string(id)) + std::ranges::count(logged, std::to_string(id)) > 0;
  };
  for (int round = 0; round < (keeps_writing ? rounds : 1); ++round) CHECK(is_somewhere(100 + round));
  // A copy of a PostgreSQL database has lost its slot, so its first pass only asks to be brought level.
  if (engines.child == Engine::sqlite) CHECK(is_somewhere(200));
  const int64_t all = (keeps_writing ? (1 << rounds) - 1 : 1) * (1 + (1 << 10));
  CHECK((shop.database("hq").number("SELECT quantity FROM stock WHERE id = 1") & ~all) == 0);

  shop.add_note(survivor, 300);
  shop.settle(1);
  shop.check_all("SELECT id FROM notes WHERE id = 300", {"300"});
}

TEST_CASE("a site that has moved to another machine is no clone", "[recovery]") {
  Shop shop(GENERATE(Engines(), both_postgres));
  shop.load_north();
  shop.add_stock("north", 1, 1);
  shop.pass("north");
  shop.add_stock("north", 1, 10);
  Backup(shop, "north").clone_as("moved");
  shop.sites = {"moved", "hq"};
  shop.add_stock("moved", 1, 100);
  shop.recover();
  shop.check_all("SELECT quantity FROM stock WHERE id = 1", {"111"});
  // A copy of a PostgreSQL database has no log, so the parent keeps what it had of the row.
  CHECK(shop.conflicts("hq", {"kind"}) ==
        (shop.engine("moved") == Engine::postgres ? Lines{"'replaced'"} : Lines()));
}

}  // namespace
}  // namespace packmule::test::recovery
