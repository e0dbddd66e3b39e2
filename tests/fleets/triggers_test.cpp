#include "tests/catch.hpp"
#include "tests/support/office.hpp"

namespace packmule::test {
namespace {

constexpr auto local_triggers = R"(
  CREATE TABLE seen (what);
  CREATE TRIGGER added AFTER INSERT ON seats BEGIN INSERT INTO seen VALUES ('added ' || NEW.name); END;
  CREATE TRIGGER gone AFTER DELETE ON seats BEGIN INSERT INTO seen VALUES ('gone ' || OLD.name); END;
  CREATE TRIGGER renamed AFTER UPDATE OF name ON seats BEGIN INSERT INTO seen VALUES ('renamed'); END;
  CREATE TRIGGER moved AFTER UPDATE OF place ON seats BEGIN
    SELECT RAISE(ABORT, 'nobody here may do that') WHERE NEW.place = 1;
    INSERT INTO seen SELECT format('%s %d: %d to %d', NEW.name, NEW.rowid, OLD.place, place) FROM seats WHERE id = NEW.id;
  END;)";

TEST_CASE("rows that swap unique values fire the update triggers and no others", "[fleets]") {
  const std::string key = GENERATE("INTEGER", "TEXT");
  const auto [writer, watcher] = GENERATE(std::pair("hq", "north"), std::pair("north", "hq"));
  const Office office;
  office.init("hq", "CREATE TABLE seats (id " + key +
                        " PRIMARY KEY, name, place UNIQUE);"
                        "INSERT INTO seats VALUES (1, 'ann', 1), (2, 'bob', 2), (3, 'cy', 3)");
  office.must("hq", {"publish", "all", "--all"});
  office.add_child("hq", "north", "all");
  office.rounds({"hq", "north"}, 1);
  Sql watching = office.database(watcher);
  watching(local_triggers);

  office.database(writer)(
      "UPDATE seats SET place = -place WHERE place < 3; UPDATE seats SET place = 3 + place WHERE place < 0");
  office.rounds({writer, watcher}, 1);
  CHECK(watching.rows("SELECT rowid, name, place FROM seats ORDER BY 1") ==
        Lines{"1|'ann'|2", "2|'bob'|1", "3|'cy'|3"});
  CHECK(watching.rows("SELECT what FROM seen ORDER BY 1") == Lines{"'ann 1: 1 to 2'", "'bob 2: 2 to 1'"});
}

}  // namespace
}  // namespace packmule::test
