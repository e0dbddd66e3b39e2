#include "databases/postgres/sql_text.hpp"

#include <algorithm>
#include <cctype>

#include "model/text.hpp"

namespace packmule::postgres {
namespace {

bool starts_word(unsigned char c) { return std::isalpha(c) != 0 || c == '_' || c >= 0x80; }
bool is_in_word(unsigned char c) { return starts_word(c) || std::isdigit(c) != 0 || c == '$'; }

/// `sql` starts with the opening quote. A quote that is doubled stands for itself.
std::optional<Lexeme> take_quoted(std::string_view& sql, bool has_escapes) {
  const char mark = sql[0];
  Lexeme lexeme{mark == '"' ? Lexeme::quoted_name : Lexeme::string};
  for (size_t at = 1; at < sql.size(); ++at) {
    const char next = at + 1 < sql.size() ? sql[at + 1] : ' ';
    if (sql[at] == mark && next != mark) {
      sql.remove_prefix(at + 1);
      return lexeme;
    }
    if (has_escapes && sql[at] == '\\' && next != '\\') break;
    if (sql[at] == mark || (has_escapes && sql[at] == '\\')) ++at;
    lexeme.text += sql[at];
  }
  return std::nullopt;
}

std::optional<Lexeme> take_lexeme(std::string_view& sql) {
  const auto start = lower_case(sql.substr(0, 2));
  if (start == "--" || start == "/*" || start == "u&" || sql[0] == '$' || sql[0] == ';') return std::nullopt;
  if (start == "e'") sql.remove_prefix(1);
  if (sql[0] == '\'' || sql[0] == '"') return take_quoted(sql, start == "e'");
  const bool is_word = starts_word(static_cast<unsigned char>(sql[0]));
  const auto text = sql.substr(
      0, is_word ? static_cast<size_t>(std::ranges::find_if_not(sql, is_in_word) - sql.begin()) : 1);
  sql.remove_prefix(text.size());
  return Lexeme{is_word ? Lexeme::word : Lexeme::other, lower_case(text)};
}

}  // namespace

std::optional<std::vector<Lexeme>> lex(std::string_view sql) {
  if (sql.contains('\0')) return std::nullopt;
  std::vector<Lexeme> lexemes;
  for (int depth = 0; !sql.empty();) {
    if (std::isspace(static_cast<unsigned char>(sql[0])) != 0) {
      sql.remove_prefix(1);
      continue;
    }
    auto next = take_lexeme(sql);
    if (!next || (next->kind == Lexeme::string && !lexemes.empty() && lexemes.back().kind == Lexeme::string))
      return std::nullopt;
    if (next->is(")") || next->is("]")) --depth;
    next->depth = depth;
    if (next->is("(") || next->is("[")) ++depth;
    lexemes.push_back(std::move(*next));
  }
  return lexemes;
}

}  // namespace packmule::postgres
