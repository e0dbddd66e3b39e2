#include "databases/sqlite/script.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "databases/sql.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "databases/sqlite/undo_log.hpp"
#include "databases/troubles.hpp"

namespace packmule::sqlite {
namespace {

bool is_any(const Lexeme& word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view each) { return word.is(each); });
}

/// Without their semicolons. The body of a trigger has some of its own.
std::vector<Lexemes> statements_of(Lexemes script) {
  std::vector<Lexemes> statements;
  size_t start = 0;
  for (size_t end = 0; end <= script.size(); ++end) {
    if (end < script.size() &&
        !(script[end].is(";") &&
          sqlite3_complete(text_of(script.subspan(start, end + 1 - start)).c_str()) != 0))
      continue;
    if (end > start) statements.push_back(script.subspan(start, end - start));
    start = end + 1;
  }
  return statements;
}

bool stays_in_transaction(Lexemes statement) {
  if (statement[0].is("ROLLBACK")) return find_outside(statement, "TO") < statement.size();
  if (statement[0].is("PRAGMA"))
    return statement.size() > 1 && is_any(statement[1], {"user_version", "application_id",
                                                         "defer_foreign_keys", "foreign_key_check"});
  return !is_any(statement[0], {"ATTACH", "DETACH", "VACUUM", "EXPLAIN"});
}

std::optional<Table> table_that_loses_a_column(Lexemes statement, Capture& capture) {
  if (statement.size() < 5 || !statement[0].is("ALTER")) return std::nullopt;
  const size_t name = statement[3].is(".") ? 4 : 2;
  if (name + 1 == statement.size() || !statement[name + 1].is("DROP")) return std::nullopt;
  return capture.table_named(statement[name].name());
}

/// The script's own would outlast it, and our copies of the application's triggers would fire beside those.
void drop_temporary_objects(Connection& connection) {
  std::vector<std::string> statements;
  for (auto object =
           connection.query("SELECT type, name FROM temp.sqlite_master WHERE type = 'trigger' OR "
                            "type <> 'index' AND name NOT GLOB 'packmule_*' AND name NOT GLOB 'sqlite_*'");
       object.step();)
    statements.push_back(fmt::format("DROP {} IF EXISTS temp.{}", object.text(0), quote(object.text(1))));
  for (const auto& statement : statements) connection.execute(statement);
}

/// While it lasts, the connection is like an application's.
class Script {
 public:
  Script(Connection& connection, Capture& capture) : connection_(connection), capture_(capture) {
    connection_.configure(SQLITE_DBCONFIG_ENABLE_TRIGGER, true);
  }
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script() {
    connection_.configure(SQLITE_DBCONFIG_ENABLE_TRIGGER, false);
    connection_.configure(SQLITE_DBCONFIG_ENABLE_FKEY, false);
  }

  void run(Lexemes statement) {
    if (is_any(statement[0], {"BEGIN", "COMMIT", "END"})) return;  // All of it is one transaction.
    if (statement.size() > 3 && statement[0].is("PRAGMA") && statement[1].is("foreign_keys")) {
      // The pragma itself does nothing in a transaction.
      const auto setting = statement[3].name();
      return connection_.configure(SQLITE_DBCONFIG_ENABLE_FKEY,
                                   is_any({setting}, {"ON", "1", "TRUE", "YES"}));
    }
    if (!stays_in_transaction(statement))
      throw Error(Remedy::hold_link,
                  fmt::format("a script is one transaction, so it cannot have: {}", text_of(statement)));
    const auto execute = [&] {
      for (auto rows = connection_.query(text_of(statement)); rows.step();) continue;
    };
    const auto table = table_that_loses_a_column(statement, capture_);
    table ? capture_.lift_during(table->id, execute) : execute();
  }

 private:
  Connection& connection_;
  Capture& capture_;
};

}  // namespace

bool run_script(Connection& connection, Capture& capture, const std::string& sql) {
  check_script(sql);
  capture.keep_verified();
  const int64_t start = last_entry(connection);
  try {
    drop_temporary_objects(connection);
    const auto lexemes = lex(sql);
    for (Script script(connection, capture); const Lexemes statement : statements_of(lexemes))
      script.run(statement);
    drop_temporary_objects(connection);
    capture.verify();
  } catch (const Error& error) {
    fail_script(error);
  }
  return std::ranges::any_of(capture.tables(), [&](const Table& table) {
    return !table.is_only_watched() && has_entry_after(connection, table.id, start);
  });
}

}  // namespace packmule::sqlite
