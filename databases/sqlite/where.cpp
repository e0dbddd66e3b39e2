#include "databases/sqlite/where.hpp"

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
  if (call.size() < 2 || !call[1].is("(") || std::ranges::find(functions, name) == functions.end())
    return false;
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
    if (reads_the_clock(Lexemes(lexemes).subspan(i))) refuse(unsteady_where);
  }
}

}  // namespace

std::string stand_in_for(const Shape& shape) {
  return fmt::format(
      "CREATE TABLE {} ({}, PRIMARY KEY ({})) WITHOUT ROWID", quote(shape.table.name),
      list(shape.table.width(), ", ", [&](size_t i) { return shape.columns[i].declaration(); }),
      shape.column_list(shape.table.key_width));
}

std::string enclose(const std::string& where) { return "(" + where + "\n)"; }

void check_where(const Shape& shape, const std::string& where) {
  check_words(where);
  Connection stage(":memory:", true, {});
  stage.configure(SQLITE_DBCONFIG_DQS_DDL, false);  // Else a misspelt "column" would pass as a string.
  stage.configure(SQLITE_DBCONFIG_DQS_DML, false);
  stage.execute(stand_in_for(shape));
  try {
    // The WHERE of an index is held to the very rules that we need.
    stage.execute(fmt::format("CREATE INDEX packmule_trial ON {} ({}) WHERE {}", quote(shape.table.name),
                              shape.column(0), enclose(where)));
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    if (cause.starts_with("non-deterministic")) refuse(unsteady_where);
    if (cause.starts_with("subqueries"))
      refuse("it has a subquery, and this version filters on a table's own columns only");
    if (cause.starts_with("parameters"))
      refuse("it has a parameter; for a value that differs by child, use subscribe_by");
    refuse(cause);
  }
}

}  // namespace packmule::sqlite
