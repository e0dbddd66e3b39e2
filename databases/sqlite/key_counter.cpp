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

bool replace_statement(Connection& connection, const std::string& table, const std::string& from,
                       const std::string& to) {
  Connection(":memory:", true, {})
      .execute(to);  // A statement that does not parse would make the file unreadable.
  // This makes sqlite_sequence if it is missing, and tells every other connection to read the schema again.
  connection.execute("CREATE TABLE main.packmule_trial (id INTEGER PRIMARY KEY AUTOINCREMENT)");
  connection.execute("DROP TABLE main.packmule_trial");
  connection.execute("PRAGMA writable_schema = ON");
  connection.execute("UPDATE main.sqlite_master SET sql = ? WHERE type = 'table' AND name = ? AND sql = ?",
                     to, table, from);
  const bool replaced = sqlite3_changes(connection.handle()) > 0;
  connection.execute("PRAGMA writable_schema = RESET");
  return replaced;
}

}  // namespace

bool has_autoincrement(const TableSchema& schema) {
  return std::ranges::any_of(lex(schema.sql), [](const Lexeme& word) { return word.is("AUTOINCREMENT"); });
}

void add_autoincrement(Connection& connection, const TableSchema& schema) {
  if (has_autoincrement(schema)) return;
  auto alterations = read_record_as<std::vector<Alteration>>(connection, alterations_record);
  alterations.push_back({schema.name, schema.sql, with_autoincrement(schema.sql)});
  ensure(replace_statement(connection, schema.name, schema.sql, alterations.back().after),
         "a table has its statement");
  write_record(connection, alterations_record, to_bytes(alterations));
}

void remove_autoincrements(Connection& connection) {
  for (const auto& [table, before, after] :
       read_record_as<std::vector<Alteration>>(connection, alterations_record)) {
    if (replace_statement(connection, table, after, before))
      connection.execute("DELETE FROM main.sqlite_sequence WHERE name = ?", table);
  }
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
