#include <map>

#include "model/packing.hpp"
#include "model/text.hpp"
#include "publications/netting.hpp"
#include "tests/catch.hpp"
#include "tests/simulator/dice.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sql.hpp"

namespace packmule::test {
namespace {

using Images = std::map<std::string, std::string>;  // Packed rows, by packed key.

// Each has the columns k, u, v and w, and its own ways for one row to push out another.
const std::vector<std::string> tables = {
    "CREATE TABLE t (k INTEGER PRIMARY KEY, u UNIQUE, v, w)",
    R"(CREATE TABLE t (k INTEGER PRIMARY KEY, u TEXT COLLATE NOCASE UNIQUE ON CONFLICT REPLACE, v REAL, w,
                       UNIQUE (v, w)))",
    "CREATE TABLE t (k TEXT COLLATE NOCASE NOT NULL PRIMARY KEY, u, v, w NOT NULL DEFAULT 1 UNIQUE)",
    R"(CREATE TABLE t (k, u, v, w, PRIMARY KEY (k, u)) WITHOUT ROWID;
       CREATE UNIQUE INDEX i ON t (v COLLATE NOCASE DESC))",
    R"(CREATE TABLE t (k INTEGER PRIMARY KEY, u, v, w);
       CREATE UNIQUE INDEX i ON t (lower(u) || 'x') WHERE v > 1)",
    "CREATE TABLE t (k INT PRIMARY KEY NOT NULL, u, v, w, g AS (lower(u) || coalesce(v, '')) UNIQUE)",
    "CREATE TABLE t (k ANY PRIMARY KEY, u ANY UNIQUE, v ANY, w ANY) STRICT",
};

constexpr auto users_triggers = R"(
  CREATE TRIGGER touch AFTER INSERT ON t BEGIN UPDATE OR IGNORE t SET w = 2 WHERE k = NEW.k AND v = 1; END;
  CREATE TRIGGER stop AFTER UPDATE ON t WHEN NEW.v = 3 BEGIN SELECT RAISE(IGNORE); END;)";

std::string draw_statement(Dice& dice, bool has_integer_key) {
  const auto value = [&] { return dice.pick<std::string>({"1", "1.0", "2", "3", "'a'", "'A'", "NULL"}); };
  const auto key = [&] {
    return has_integer_key || dice.chance(0.6) ? std::to_string(dice.below(5))
                                               : dice.pick<std::string>({"'a'", "'A'", "1.0"});
  };
  const auto clause = dice.pick<std::string>({"", "OR REPLACE", "OR REPLACE", "OR IGNORE", "OR FAIL"});
  const auto row = [&] { return fmt::format("({})", join({key(), value(), value(), value()}, ", ")); };
  const auto some = [&] { return dice.chance(0.7) ? "k = " + key() : "v IS NOT " + value(); };
  const Lines parts = {row(), row(), value(), key(), some(), dice.pick<std::string>({"u", "v", "w"})};
  switch (dice.below(7)) {
    case 0: return fmt::format("INSERT {} INTO t (k, u, v, w) VALUES {}, {}", clause, parts[0], parts[1]);
    case 1:
      return fmt::format("INSERT INTO t (k, u, v, w) VALUES {} ON CONFLICT DO UPDATE SET v = excluded.v",
                         parts[0]);
    case 2: return fmt::format("UPDATE {} t SET k = {} WHERE {}", clause, parts[3], parts[4]);
    case 3: return fmt::format("DELETE FROM t WHERE {}", parts[4]);
    case 4: return fmt::format("INSERT {} INTO t (k, u, v, w) VALUES {}", clause, parts[0]);
    default: return fmt::format("UPDATE {} t SET {} = {} WHERE {}", clause, parts[5], parts[2], parts[4]);
  }
}

Images read_all(Snapshot& snapshot, const Table& table) {
  Images images;
  snapshot.read_table(table, [&](const Rows& rows) {
    for (size_t i = 0; i < rows.size(); ++i) images[packed(table.key(rows[i]))] = packed(rows[i]);
  });
  return images;
}

/// Returns how many rows had an old image other than the one that the copy held.
size_t replay(Snapshot& snapshot, const std::filesystem::path& folder, Images& copy) {
  size_t wrong = 0;
  Netting netting(folder);
  snapshot.read_log([&](const LogEntry& entry) { netting.add(entry); });
  netting.each(snapshot, [&](const NetRows& net) {
    for (size_t i = 0; i < net.size(); ++i) {
      const auto key = packed(net.keys[i]);
      const auto held = copy.extract(key);
      if ((held ? held.mapped() : "") != (exists(net.was[i]) ? packed(net.was[i]) : "")) ++wrong;
      if (exists((*net.now)[i])) copy[key] = packed((*net.now)[i]);
    }
  });
  return wrong;
}

TEST_CASE("the undo log gives the exact old and new image of every row") {
  const size_t kind = GENERATE(range<size_t>(0, tables.size()));
  const int setting = GENERATE(0, 1, 2, 3);
  CAPTURE(tables[kind], setting);
  const Scratch scratch(Scratch::in_memory());
  Dice dice(kind * 4 + static_cast<size_t>(setting));
  Sql application(scratch / "t.db");
  application(tables[kind] + fmt::format("; PRAGMA recursive_triggers = {}", setting % 2));
  const auto database = open_database(scratch / "t.db", {});
  Token token{1};
  database->install({"site", token});
  database->capture({{"t"}});
  if (setting >= 2) application(users_triggers);

  Images copy;
  size_t most_rows = 0;
  for (int scan = 0; scan < 120; ++scan) {
    std::string statements;
    for (int left = scan == 0 ? 0 : 1 + dice.below(5); left > 0; --left) {
      const auto statement = draw_statement(dice, tables[kind].find("INTEGER") != std::string::npos);
      application.attempt(statement);
      statements += statement + ";\n";
    }
    CAPTURE(scan, statements);
    const auto snapshot = database->snapshot(token);
    REQUIRE(replay(*snapshot, scratch.path(), copy) == 0);
    REQUIRE((copy == read_all(*snapshot, database->captured().at(0))));
    snapshot->commit(token = token.next());
    if (dice.chance(0.5)) database->trim(token);
    most_rows = std::max(most_rows, copy.size());
  }
  CHECK(most_rows >= 3);
}

}  // namespace
}  // namespace packmule::test
