#include "tests/simulator/relations/firm.hpp"

#include <fmt/core.h>

#include "tests/simulator/statements.hpp"
#include "tests/support/dialect.hpp"

namespace packmule::test::related {
namespace {

constexpr int first_rows = 6;
/// The id of no row at first, though a task refers to it as its customer.
constexpr int vacant_id = 99;

constexpr auto schema = R"(
  CREATE TABLE region (id INTEGER PRIMARY KEY, active INT, note INT);
  CREATE TABLE ban (id INTEGER PRIMARY KEY);
  CREATE TABLE customer (id INTEGER PRIMARY KEY, rep INT, state INT, region INT, note INT, extra INT,
                         secret TEXT DEFAULT 'secret');
  CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer INT REFERENCES customer ON DELETE CASCADE, state INT,
                        note INT);
  CREATE TABLE line (id INTEGER PRIMARY KEY, invoice INT REFERENCES invoice ON DELETE CASCADE, state INT,
                     note INT);
  CREATE TABLE tag (id INTEGER PRIMARY KEY, note INT);
  CREATE TABLE tagging (id INTEGER PRIMARY KEY, customer INT REFERENCES customer ON DELETE CASCADE,
                        tag INT REFERENCES tag ON DELETE CASCADE, note INT);
  CREATE TABLE task (id INTEGER PRIMARY KEY, above INT REFERENCES task ON DELETE {}, customer INT, rep INT,
                     state INT, note INT);
  INSERT INTO region VALUES (0, 1, 0), (1, 1, 0), (2, 0, 0);
  INSERT INTO customer (id, rep, state, region, note, extra)
    VALUES (0, 0, 0, 0, 0, 10), (1, 1, 0, 1, 0, 11), (2, 2, 0, 0, 0, 12), (3, 0, 0, 2, 0, 13), (4, 0, 2, 1, 0, 14),
           (5, 9, 0, 0, 0, 15);
  INSERT INTO invoice VALUES (0, 0, 0, 0), (1, 1, 2, 0), (2, 2, 0, 0), (3, 0, 1, 0), (4, 4, 2, 0), (5, 5, 0, 0);
  INSERT INTO line VALUES (0, 0, 0, 0), (1, 1, 1, 0), (2, 2, 0, 0), (3, 3, 0, 0), (4, 0, 1, 0), (5, 5, 0, 0);
  INSERT INTO tag VALUES (0, 0), (1, 0), (2, 0), (3, 0);
  INSERT INTO tagging VALUES (0, 0, 0, 0), (1, 1, 0, 0), (2, 1, 1, 0), (3, 5, 2, 0), (4, 4, 0, 0);
  INSERT INTO task VALUES (0, NULL, 0, 0, 2, 0), (1, 0, NULL, NULL, 0, 0), (2, 1, 1, 1, 0, 0),
                          (3, 2, NULL, NULL, 0, 0), (4, NULL, 99, 9, 0, 0), (5, 4, NULL, NULL, 0, 0);)";

/// The columns that decide whose a table's rows are. The first is the one by which it follows, if it does.
const Lines& deciders_of(const std::string& table) {
  static const std::map<std::string, Lines> deciders = {{"region", {"active"}},
                                                        {"customer", {"rep", "state", "region"}},
                                                        {"invoice", {"customer", "state"}},
                                                        {"line", {"invoice", "state"}},
                                                        {"tag", {}},
                                                        {"tagging", {"customer", "tag"}},
                                                        {"task", {"above", "customer", "rep", "state"}}};
  return deciders.at(table);
}

}  // namespace

Firm::Firm(Fleet& fleet) : fleet_(fleet), dice_(fleet.dice) {
  const auto action = dice_.pick<std::string>({"CASCADE", "SET NULL"});
  Member& root = fleet.add_root([&](Engine) { return fmt::format(schema, action); });
  obey_foreign_keys(root.sql, true);
}

int Firm::any_row(const Desk& desk, const std::string& table) {
  std::vector<int> ids;
  for (const auto& [row, note] : desk.stock) {
    if (row.table == table) ids.push_back(row.id);
  }
  return ids.empty() ? -1 : dice_.pick(ids);
}

std::string Firm::any_value(const Desk& desk, const std::string& column) {
  if (column == "state") return std::to_string(desk.manners == Manners::polite ? 0 : dice_.below(3));
  if (column == "rep") return std::to_string(dice_.below(3));
  if (column == "active") return std::to_string(dice_.below(2));
  if (desk.table == "task" && desk.manners != Manners::polite && dice_.chance(0.3)) return "NULL";
  if (desk.manners == Manners::trespassing && dice_.chance(0.5))
    return std::to_string(dice_.below(first_rows));
  const int id = any_row(desk, column == "above" ? "task" : column);
  return id < 0 ? "NULL" : std::to_string(id);
}

std::string Firm::draw_insert(const Desk& desk) {
  const bool takes_id = desk.manners == Manners::trespassing && dice_.chance(0.3);
  const int id = !takes_id ? ++last_id_ : dice_.chance(0.5) ? vacant_id : dice_.below(first_rows);
  Lines columns = {"id", "note"};
  Lines values = {std::to_string(id), std::to_string(++last_mark_)};
  for (const auto& column : deciders_of(desk.table)) {
    columns.push_back(column);
    values.push_back(any_value(desk, column));
  }
  if (desk.manners == Manners::polite && values[2] == "NULL") return {};
  auto insert =
      fmt::format("INSERT INTO {} ({}) VALUES ({})", desk.table, join(columns, ", "), join(values, ", "));
  if (desk.table != "tag") return insert;
  const auto customer = any_value(desk, "customer");
  return insert + fmt::format("; INSERT INTO tagging VALUES ({}, {}, {}, {})", ++last_id_, customer, id,
                              last_mark_ += 1);
}

std::string Firm::draw_write(const Desk& desk, int id) {
  const auto& table = desk.table;
  const bool is_polite = desk.manners == Manners::polite;
  const int kind = dice_.below(10);
  if (kind < 3 && (!is_polite || table == "invoice" || table == "line" || table == "task"))
    return draw_insert(desk);
  if (kind == 3 && !is_polite && deletes) return fmt::format("DELETE FROM {} WHERE id = {}", table, id);
  auto change = fmt::format("note = {}", ++last_mark_);
  if (kind > 4 && !is_polite && !deciders_of(table).empty()) {
    const auto column = dice_.pick(deciders_of(table));
    const auto move = column + " = " + any_value(desk, column);
    change = dice_.chance(0.5) ? move : move + ", " + change;
  }
  return fmt::format("UPDATE {} SET {} WHERE id = {}", table, change, id);
}

void Firm::run(Member& at, const std::string& statement, const Stock& before) {
  trace(at.name + (at.sql.attempt(statement) ? ": " : " fails to: ") + statement);
  const Stock after = stock_at(at);
  const auto touch = [&](const RowName& row) {
    for (const Member* site = &at; site != nullptr; site = site->parent) touched[site].insert(row);
  };
  for (const auto& [row, note] : after) {
    if (before.contains(row) && before.at(row) == note) continue;
    written[note] = row;
    touch(row);
  }
  for (const auto& [row, note] : before) {
    if (!after.contains(row) || after.at(row) != note) superseded.insert(note);
    if (after.contains(row)) continue;
    deleted.insert(row);
    touch(row);
  }
}

void Firm::write_as_root() {
  Member& root = fleet_.root();
  const int id = dice_.below(first_rows);
  if (root.sql.engine() == Engine::postgres && deletes && dice_.chance(0.4)) {
    ++fleet_.tally.truncations;
    const auto table = dice_.pick<std::string>({"ban", "region", "line", "tagging", "task"});
    return run(root, statements::refill(table, fmt::format("id <> {}", id)), stock_at(root));
  }
  root.sql(dice_.pick<std::string>(
      {fmt::format("INSERT INTO ban VALUES ({}) ON CONFLICT DO NOTHING", id), "DELETE FROM ban",
       fmt::format("UPDATE customer SET extra = {0}, secret = '{0}' WHERE id = {1}", ++last_mark_, id)}));
}

void Firm::write(Member& at, Manners manners) {
  if (manners == Manners::idle) return;
  if (at.parent == nullptr && dice_.chance(0.2)) return write_as_root();
  const Desk desk{manners, stock_at(at), dice_.chance(0.25) ? "customer" : dice_.pick(all_tables())};
  // An empty table may have left the link, and what is written there would be nobody's concern.
  const int id = any_row(desk, desk.table);
  if (id < 0 || (desk.table == "tag" && any_row(desk, "tagging") < 0)) return;
  if (at.parent != nullptr) obey_foreign_keys(at.sql, manners != Manners::trespassing && dice_.chance(0.7));
  const auto statement = draw_write(desk, id);
  if (statement.empty()) return;
  for (const Member* site = &at; statement.starts_with("UPDATE") && site != nullptr; site = site->parent)
    touched[site].insert({desk.table, id});
  run(at, statement, desk.stock);
}

}  // namespace packmule::test::related
