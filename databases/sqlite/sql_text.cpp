#include "databases/sqlite/sql_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80; }

char closing_quote(char opening) {
  if (opening == '[') return ']';
  return opening == '"' || opening == '\'' || opening == '`' ? opening : '\0';
}

size_t length_through(std::string_view sql, std::string_view end, size_t from) {
  const size_t at = sql.find(end, from);
  return at == std::string_view::npos ? sql.size() : at + end.size();
}

size_t length_of_gap(std::string_view sql) {
  if (sql.starts_with("--")) return length_through(sql, "\n", 2);
  if (sql.starts_with("/*")) return length_through(sql, "*/", 2);
  return std::isspace(static_cast<unsigned char>(sql[0])) != 0 ? 1 : 0;
}

size_t length_of_lexeme(std::string_view sql) {
  const char closing = closing_quote(sql[0]);
  if (closing == '\0')
    return std::max<size_t>(1, static_cast<size_t>(std::ranges::find_if_not(sql, is_in_word) - sql.begin()));
  size_t length = 0;
  do {  // A quote that is doubled stands for itself.
    length = length_through(sql, {&closing, 1}, length + 1);
  } while (closing != ']' && sql.substr(length).starts_with(closing));
  return length;
}

/// Elsewhere a word is a keyword, a type or a collation, though a column may have the same name.
bool precedes_operand(const Lexeme& lexeme) {
  constexpr std::array words = {"AND",  "OR",     "NOT",   "IS",       "IN",   "BETWEEN", "LIKE",
                                "GLOB", "REGEXP", "MATCH", "ESCAPE",   "CASE", "WHEN",    "THEN",
                                "ELSE", "FROM",   "WHERE", "DISTINCT", "ALL"};
  const char first = lexeme.text[0];
  if (!is_in_word(static_cast<unsigned char>(first))) return first != ')' && closing_quote(first) == '\0';
  return std::ranges::any_of(words, [&](std::string_view word) { return lexeme.is(word); });
}

}  // namespace

bool Lexeme::is(std::string_view word) const { return same_name(text, word); }

std::string Lexeme::name() const {
  const char closing = closing_quote(text[0]);
  if (closing == '\0') return std::string(text);
  std::string name;
  for (size_t i = 1; i + 1 < text.size(); i += text[i] == closing ? 2U : 1U) name += text[i];
  return name;
}

std::vector<Lexeme> lex(std::string_view sql) {
  std::vector<Lexeme> lexemes;
  while (!sql.empty()) {
    size_t length = length_of_gap(sql);
    if (length == 0) lexemes.push_back({sql.substr(0, length = length_of_lexeme(sql))});
    sql.remove_prefix(length);
  }
  return lexemes;
}

std::string text_of(Lexemes lexemes) {
  if (lexemes.empty()) return {};
  return {lexemes.front().text.data(), lexemes.back().text.data() + lexemes.back().text.size()};
}

size_t skip(Lexemes lexemes, size_t index) {
  int depth = 0;
  do {
    depth += lexemes[index].is("(") ? 1 : lexemes[index].is(")") ? -1 : 0;
  } while (++index < lexemes.size() && depth > 0);
  return index;
}

size_t find_outside(Lexemes lexemes, std::string_view word) {
  size_t index = 0;
  while (index < lexemes.size() && !lexemes[index].is(word)) index = skip(lexemes, index);
  return index;
}

std::vector<Lexemes> items_in_parentheses(Lexemes lexemes) {
  std::vector<Lexemes> items;
  const size_t open = find_outside(lexemes, "(");
  if (open + 2 > lexemes.size()) return items;
  for (Lexemes rest = lexemes.subspan(open + 1, skip(lexemes, open) - open - 2); !rest.empty();) {
    items.push_back(rest.first(find_outside(rest, ",")));
    rest = rest.subspan(std::min(rest.size(), items.back().size() + 1));
  }
  return items;
}

bool mentions(Lexemes expression, std::string_view column) {
  for (size_t i = 0; i < expression.size(); ++i) {
    if (i > 0 && !precedes_operand(expression[i - 1])) continue;
    if (expression[i].is_string() && !(i > 0 && expression[i - 1].is("."))) continue;
    // What follows may make it a function, a table, or the x of a blob.
    const bool is_prefix =
        i + 1 < expression.size() &&
        (expression[i + 1].is("(") || expression[i + 1].is(".") || expression[i + 1].is_string());
    if (!is_prefix && same_name(expression[i].name(), column)) return true;
  }
  return false;
}

}  // namespace packmule::sqlite
