#include "databases/sqlite/create_table.hpp"

#include <algorithm>

namespace packmule::sqlite {
namespace {

bool is_one_of(const Lexeme& lexeme, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return lexeme.is(word); });
}

bool starts_table_constraint(Lexemes item, size_t at) {
  return is_one_of(item[at], {"CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN"});
}

bool starts_column_clause(Lexemes item, size_t at) {
  const auto precedes = [&](std::string_view word) { return at + 1 < item.size() && item[at + 1].is(word); };
  if (at > 0 && is_one_of(item[at - 1], {"SET", "DEFAULT", "NOT", "ALWAYS"})) {
    // These go on: SET NULL, SET DEFAULT, DEFAULT NULL, NOT NULL, ALWAYS AS. After SET DEFAULT a clause may
    // start.
    if (!(at > 1 && item[at - 2].is("SET") && item[at - 1].is("DEFAULT"))) return false;
  }
  if (item[at].is("NOT")) return precedes("NULL");
  if (item[at].is("GENERATED")) return precedes("ALWAYS");
  return starts_table_constraint(item, at) ||
         is_one_of(item[at], {"NULL", "DEFAULT", "COLLATE", "REFERENCES", "AS"});
}

template <class Starts>
size_t next_start(Lexemes item, size_t at, Starts starts) {
  do {
    at = skip(item, at);
  } while (at < item.size() && !starts(item, at));
  return at;
}

template <class Starts>
void add_clauses(Lexemes item, size_t at, Starts starts, std::vector<Clause>& clauses) {
  while (at < item.size()) {
    const size_t body = item[at].is("CONSTRAINT") ? std::min(at + 2, item.size()) : at;
    const size_t end = body < item.size() ? next_start(item, body, starts) : body;
    clauses.push_back({item.subspan(at, end - at), item.subspan(body, end - body)});
    at = end;
  }
}

}  // namespace

CreateTable::CreateTable(Lexemes statement)
    : options(statement.subspan(skip(statement, find_outside(statement, "(")))) {
  for (const Lexemes item : items_in_parentheses(statement)) {
    if (starts_table_constraint(item, 0)) {
      add_clauses(item, 0, starts_table_constraint, constraints);  // They need no commas between them.
    } else {
      const size_t first_clause = next_start(item, 0, starts_column_clause);
      columns.push_back({item.first(first_clause)});
      add_clauses(item, first_clause, starts_column_clause, columns.back().clauses);
    }
  }
}

}  // namespace packmule::sqlite
