// Just enough of SQLite's grammar to quote names, and to take apart the statements in sqlite_master. SQLite
// has accepted those already, and offers no other way to their expressions.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "databases/sql.hpp"

namespace packmule::sqlite {

/// A keyword, a name, a literal or one character of punctuation, as it stands in the text.
struct Lexeme {
  std::string_view text;

  bool is(std::string_view word) const;
  bool is_string() const { return text.starts_with('\''); }
  /// Without its quotes.
  std::string name() const;
};
using Lexemes = std::span<const Lexeme>;

/// Leaves out spaces and comments.
std::vector<Lexeme> lex(std::string_view sql);
/// The text from the first lexeme to the last, as it was written.
std::string text_of(Lexemes lexemes);

/// The index of the first `word` that is outside all parentheses, or the size.
size_t find_outside(Lexemes lexemes, std::string_view word);
/// The index after the lexeme at `index`, or after the whole of the parentheses that it opens.
size_t skip(Lexemes lexemes, size_t index);
/// What stands between the commas of the first parentheses.
std::vector<Lexemes> items_in_parentheses(Lexemes lexemes);
/// Whether an expression may refer to the column.
bool mentions(Lexemes expression, std::string_view column);

}  // namespace packmule::sqlite
