#include "databases/sqlite/where.hpp"

#include <set>

#include "databases/sqlite/given_rows.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "databases/troubles.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

[[noreturn]] void refuse(std::string_view cause) { throw Error(Remedy::person, std::string(cause)); }

/// SQLite takes these functions for steady until it meets such an argument.
bool reads_the_clock(Lexemes call) {
  constexpr std::array functions = {"date",      "time",     "datetime", "julianday",
                                    "unixepoch", "strftime", "timediff"};
  const auto name = lower_case(call[0].name());
  if (call.size() < 2 || !call[1].is("(") || !std::ranges::contains(functions, name)) return false;
  const auto is_unsteady = [](const Lexeme& word) {
    return word.is("'now'") || word.is("'localtime'") || word.is("'utc'");
  };
  const auto arguments = items_in_parentheses(call);
  const size_t time = name == "strftime" ? 1 : 0;
  if (arguments.size() <= time) return true;
  // In the place of the time, this modifier means now.
  const auto is_subsecond = [](const Lexeme& word) { return word.is("'subsec'") || word.is("'subsecond'"); };
  return std::ranges::any_of(arguments[time], is_subsecond) ||
         std::ranges::any_of(call.first(skip(call, 1)), is_unsteady);
}

void check_words(const std::string& where) {
  check_where_size(where);
  const auto enclosed = enclose(where);
  const auto lexemes = lex(enclosed);
  if (skip(lexemes, 0) != lexemes.size() || !lexemes.back().is(")")) {
    refuse("its parentheses or quotes do not match");
  }
  for (size_t i = 0; i < lexemes.size(); ++i) {
    if (lexemes[i].is(";")) refuse("it must be one expression, with no ';'");
    if (std::string_view("?:@$").find(lexemes[i].text[0]) != std::string_view::npos)
      refuse("it has a parameter; for a value that differs by child, use subscribe_by");
    if (reads_the_clock(Lexemes(lexemes).subspan(i))) refuse(unsteady_where);
  }
}

/// What a statement would read and call, as SQLite tells while it compiles it.
struct Reach {
  std::set<std::string> tables;
  std::set<std::string> functions;
  std::set<std::string> views;

  static int note(void* self, int action, const char* first, const char* second, const char*,
                  const char* view) {
    auto& reach = *static_cast<Reach*>(self);
    if (action == SQLITE_READ && !std::string_view(first).starts_with("packmule_rows_"))
      reach.tables.insert(first);
    if (action == SQLITE_FUNCTION) reach.functions.insert(second);
    if (view != nullptr) reach.views.insert(view);
    return SQLITE_OK;
  }
};

Reach reach_of(Connection& connection, const std::string& sql) {
  Reach reach;
  // What is done only at first use must not be watched.
  connection.query("SELECT 1 FROM json_each(1), json_tree(1)");
  const auto restore = [](Connection* watched) {
    sqlite3_set_authorizer(watched->handle(), nullptr, nullptr);
    watched->configure(SQLITE_DBCONFIG_DQS_DML, true);
  };
  const std::unique_ptr<Connection, decltype(restore)> watched(&connection);
  connection.configure(SQLITE_DBCONFIG_DQS_DML, false);  // Else a misspelt "column" would pass as a string.
  sqlite3_set_authorizer(connection.handle(), Reach::note, &reach);
  connection.query(sql);
  return reach;
}

std::vector<std::string> check_condition(Connection& connection, const std::string& from,
                                         const std::string& condition) {
  check_words(condition);
  const Reach reach =
      reach_of(connection, fmt::format("SELECT 1 FROM {} WHERE {}", from, enclose(condition)));
  for (const auto& function : reach.functions) {
    if (!connection.any(
            "SELECT 1 FROM pragma_function_list WHERE name = ? COLLATE NOCASE AND (type <> 's' OR flags & ?)",
            function, SQLITE_DETERMINISTIC))
      refuse(unsteady_where);
  }
  for (const auto& name : reach.views) {
    for (auto view =
             connection.query("SELECT sql FROM main.sqlite_master WHERE type = 'view' AND name = ?", name);
         view.step();)
      check_words(view.text(0));
  }
  std::vector<std::string> tables;
  for (const auto& name : reach.tables) {
    auto table = connection.query("SELECT name, type FROM pragma_table_list(?) WHERE schema = 'main'", name);
    const bool is_listed = table.step();
    if (is_listed ? table.text(1) == "view" : name.starts_with("json_") || reach.views.contains(name))
      continue;
    if (!is_listed || table.text(1) != "table" || name.starts_with("sqlite_") ||
        name.starts_with("packmule_"))
      refuse(fmt::format("it reads {}, whose changes cannot be watched", name));
    tables.push_back(table.text(0));
  }
  return tables;
}

}  // namespace

std::vector<std::string> check_where(Connection& connection, const Shape& shape, const std::string& where) {
  const GivenRows given(connection, shape);
  return check_condition(connection, given.name() + " AS " + quote(shape.table.name), where);
}

void check_join(Connection& connection, const Shape& follower, const Shape& followed,
                const Joining& joining) {
  const GivenRows ours(connection, follower);
  const GivenRows theirs(connection, followed);
  const auto from = fmt::format("{} AS {}, {} AS {}", ours.name(), quote(joining.alias_of(Toward::followers)),
                                theirs.name(), quote(joining.alias_of(Toward::followed)));
  if (!check_condition(connection, from, joining.follows.on).empty()) refuse(subquery_in_join);
}

}  // namespace packmule::sqlite
