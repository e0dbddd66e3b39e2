#include "databases/sqlite/key_counter.hpp"

#include "databases/sqlite/create_table.hpp"
#include "databases/sqlite/records.hpp"

namespace packmule::sqlite {
namespace {

constexpr std::string_view alterations_record = "altered tables";

struct Alteration {
  std::string table;
  std::string before;
  std::string after;

  static auto fields(auto& self) { return std::tie(self.table, self.before, self.after); }
};

/// The word ends a column's PRIMARY KEY clause, or stands inside the parentheses of a table's.
std::string with_autoincrement(const std::string& sql) {
  const auto lexemes = lex(sql);
  const CreateTable parts(lexemes);
  Lexemes key;
  for (const ColumnText& column : parts.columns) {
    for (const Clause& clause : column.clauses) key = clause.is("PRIMARY") ? clause.body : key;
  }
  for (const Clause& clause : parts.constraints)
    key = clause.is("PRIMARY") ? items_in_parentheses(clause.body).at(0) : key;
  ensure(!key.empty(), "a table that is keyed by its rowid has a primary key");
  const auto end = static_cast<size_t>(key.back().text.data() + key.back().text.size() - sql.data());
  return sql.substr(0, end) + " AUTOINCREMENT" + sql.substr(end);
}

/// All at once, since SQLite then reads the whole schema again. Returns the tables that had the statement
/// which was expected.
std::vector<std::string> replace_statements(Connection& connection,
                                            const std::vector<Alteration>& alterations) {
  std::vector<std::string> replaced;
  if (alterations.empty()) return replaced;
  // A statement that does not parse would make the file unreadable.
  for (const Alteration& alteration : alterations) Connection(":memory:", true, {}).execute(alteration.after);
  // This makes sqlite_sequence if it is missing, and tells every other connection to read the schema again.
  connection.execute("CREATE TABLE main.packmule_trial (id INTEGER PRIMARY KEY AUTOINCREMENT)");
  connection.execute("DROP TABLE main.packmule_trial");
  connection.execute("PRAGMA writable_schema = ON");
  for (const auto& [table, before, after] : alterations) {
    connection.execute("UPDATE main.sqlite_master SET sql = ? WHERE type = 'table' AND name = ? AND sql = ?",
                       after, table, before);
    if (sqlite3_changes(connection.handle()) > 0) replaced.push_back(table);
  }
  connection.execute("PRAGMA writable_schema = RESET");
  return replaced;
}

}  // namespace

bool has_autoincrement(const TableSchema& schema) {
  return std::ranges::any_of(lex(schema.sql), [](const Lexeme& word) { return word.is("AUTOINCREMENT"); });
}

void add_autoincrement(Connection& connection, const std::vector<TableSchema>& schemas) {
  std::vector<Alteration> added;
  for (const TableSchema& schema : schemas) {
    if (!has_autoincrement(schema))
      added.push_back({schema.name, schema.sql, with_autoincrement(schema.sql)});
  }
  if (added.empty()) return;
  ensure(replace_statements(connection, added).size() == added.size(), "a table has its statement");
  auto alterations = read_record_as<std::vector<Alteration>>(connection, alterations_record);
  alterations.insert(alterations.end(), added.begin(), added.end());
  write_record(connection, alterations_record, to_bytes(alterations));
}

void remove_autoincrements(Connection& connection) {
  auto alterations = read_record_as<std::vector<Alteration>>(connection, alterations_record);
  for (Alteration& alteration : alterations) alteration.before.swap(alteration.after);
  for (const auto& table : replace_statements(connection, alterations))
    connection.execute("DELETE FROM main.sqlite_sequence WHERE name = ?", table);
}

int64_t highest_key(Connection& connection, const Table& table) {
  const bool counts = connection.any("SELECT 1 FROM pragma_table_info('sqlite_sequence', 'main')");
  return std::max(
      {int64_t{0},
       counts ? connection.integer("SELECT max(seq) FROM main.sqlite_sequence WHERE name = ?", table.name)
              : 0,
       connection.integer(
           fmt::format("SELECT max({}) FROM main.{}", quote(table.columns[0].name), quote(table.name)))});
}

void set_key_counter(Connection& connection, const Table& table, int64_t counter) {
  connection.execute("DELETE FROM main.sqlite_sequence WHERE name = ?", table.name);
  connection.execute("INSERT INTO main.sqlite_sequence VALUES (?, ?)", table.name, counter);
}

}  // namespace packmule::sqlite
