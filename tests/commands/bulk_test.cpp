// A batch that dwarfs its table has the plain indexes built after the rows.
#include "tests/commands/observing.hpp"

namespace packmule::test::commands {
namespace {

constexpr const char* indexed_notes = R"(
  CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT, code BIGINT);
  CREATE INDEX by_body ON notes (body DESC, id) WHERE id > 2;
  INSERT INTO notes VALUES (1, 'one', 1))";

std::string many_notes() {
  return with_series(2, 70'000) + "INSERT INTO notes SELECT n, 'n' || n, n FROM series";
}

}  // namespace

TEST_CASE("a flood of inserts leaves a SQLite child's indexes and statistics as they were", "[commands]") {
  Pair pair(indexed_notes);
  const bool is_analysed = GENERATE(false, true);
  if (is_analysed) pair.north("INSERT INTO notes VALUES (99999, 'own', 0); ANALYZE");
  const Lines schema = schema_at(pair, "north");
  pair.hq(many_notes());
  pair.settle();
  CHECK(schema_at(pair, "north") == schema);
  CHECK(pair.north.rows("PRAGMA integrity_check") == Lines{"'ok'"});
  CHECK(pair.north.rows("SELECT id FROM notes INDEXED BY by_body WHERE body = 'n4321' AND id > 2") ==
        Lines{"4321"});
  CHECK(rows_at(pair, "north", "notes") == rows_at(pair, "hq", "notes"));
  if (is_analysed)
    CHECK(pair.north.rows("SELECT count(*) FROM sqlite_stat1 WHERE idx = 'by_body'") == Lines{"1"});
}

TEST_CASE("a flood of inserts that is held leaves a SQLite child's indexes in place", "[commands]") {
  Pair pair(indexed_notes);
  pair.north("CREATE UNIQUE INDEX only_here ON notes (code)");
  pair.settle();
  const Lines schema = schema_at(pair, "north");
  pair.hq(many_notes() + "; UPDATE notes SET code = 5 WHERE id = 69000");
  pair.must("hq", {"run"});
  CHECK(pair.attempt("north", {"run"}).code == 1);
  CHECK(schema_at(pair, "north") == schema);
  CHECK(pair.north.rows("SELECT count(*) FROM notes") == Lines{"1"});
}

}  // namespace packmule::test::commands
