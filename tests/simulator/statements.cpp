#include "tests/simulator/statements.hpp"

#include <fmt/core.h>

namespace packmule::test::statements {
namespace {

// Nobody subscribes to owner 9. Columns a and b hold marked values; z goes back and forth among three.
constexpr auto tables = R"(
  CREATE TABLE item (id INTEGER PRIMARY KEY, owner INT, state INT DEFAULT 0, a {number}, b {number},
                     z {number} DEFAULT 0, stamp {number} DEFAULT 0, u {number} UNIQUE,
                     secret {text} DEFAULT 'secret');
  CREATE TABLE line (id TEXT PRIMARY KEY, owner INT, item {number} REFERENCES item ON DELETE CASCADE) {keyed};
  CREATE TABLE account (id INT PRIMARY KEY, balance INT, note {number});
  CREATE TABLE event (id {generated} PRIMARY KEY, mark {number});
  INSERT INTO account VALUES (0, 0, 0), (1, 0, 0), (2, 0, 0);
  INSERT INTO item (id, owner) VALUES (100, 9), (101, 9);)";

}  // namespace

std::string schema(Engine engine, bool typed) {
  const bool is_sqlite = engine == Engine::sqlite;
  return fmt::format(tables, fmt::arg("number", typed ? "INT" : ""), fmt::arg("text", typed ? "TEXT" : ""),
                     fmt::arg("keyed", is_sqlite ? "WITHOUT ROWID" : ""),
                     fmt::arg("generated", is_sqlite ? "INTEGER" : "bigserial")) +
         (is_sqlite ? "PRAGMA foreign_keys = ON;" : "");
}

std::string audit(Engine engine) {
  if (engine == Engine::sqlite) {
    return R"(
      CREATE TABLE audit (mark);
      CREATE TRIGGER audit AFTER INSERT ON event BEGIN INSERT INTO audit VALUES (NEW.mark); END;)";
  }
  return R"(
    CREATE TABLE audit (mark bigint);
    CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN INSERT INTO audit VALUES (NEW.mark); RETURN NULL; END';
    CREATE TRIGGER audit AFTER INSERT ON event FOR EACH ROW EXECUTE FUNCTION audit();
    ALTER TABLE event ENABLE ALWAYS TRIGGER audit;)";
}

std::string take_unique(Engine engine, int item, int unique) {
  if (engine == Engine::sqlite)
    return fmt::format("UPDATE OR REPLACE item SET u = {} WHERE id = {}", unique, item);
  return fmt::format(
      "DELETE FROM item WHERE u = {0} AND id <> {1} AND EXISTS (SELECT FROM item WHERE id = {1}); "
      "UPDATE item SET u = {0} WHERE id = {1}",
      unique, item);
}

std::string insert_item(int item, int owner, int mark, const std::string& unique) {
  return fmt::format("INSERT INTO item (id, owner, a, u) VALUES ({}, {}, {}, {})", item, owner, mark, unique);
}

std::string replace_item(Engine engine, int item, int owner, int mark, const std::string& unique) {
  if (engine == Engine::sqlite)
    return fmt::format("REPLACE INTO item (id, owner, a, u) VALUES ({}, {}, {}, {})", item, owner, mark,
                       unique);
  return fmt::format("DELETE FROM item WHERE id = {} OR u = {}; {}", item, unique,
                     insert_item(item, owner, mark, unique));
}

std::string replace_line(Engine engine, int line, int owner, int item) {
  const auto row =
      fmt::format("INTO line SELECT 'line {}', {}, id FROM item WHERE id = {}", line, owner, item);
  if (engine == Engine::sqlite) return "REPLACE " + row;
  return "INSERT " + row + " ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, item = excluded.item";
}

std::string refill(const std::string& table, const std::string& condition) {
  return fmt::format(
      "CREATE TEMP TABLE kept ON COMMIT DROP AS SELECT * FROM {0} WHERE {1}; TRUNCATE {0} CASCADE; "
      "INSERT INTO {0} OVERRIDING SYSTEM VALUE SELECT * FROM kept; ",
      table, condition);
}

std::string refill_items(const std::string& condition) {
  return "CREATE TEMP TABLE lines ON COMMIT DROP AS SELECT * FROM line; " + refill("item", condition) +
         "INSERT INTO line SELECT * FROM lines WHERE item IN (SELECT id FROM item) ON CONFLICT DO NOTHING; ";
}

std::string refill_events() {
  return refill("event") + "DELETE FROM audit WHERE xmin = pg_current_xact_id()::xid; ";
}

}  // namespace packmule::test::statements
