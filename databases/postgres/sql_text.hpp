// Just enough of PostgreSQL's grammar to read the statements of a blueprint, as the server itself prints
// them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace packmule::postgres {

struct Lexeme {
  enum Kind { word, quoted_name, string, other };

  /// For a keyword in lower case, or one character.
  bool is(std::string_view plain) const { return (kind == word || kind == other) && text == plain; }
  bool is_name() const { return kind == word || kind == quoted_name; }

  Kind kind = other;
  std::string text;  ///< A word in lower case, and what is quoted without its quotes.
  int depth = 0;     ///< How many brackets are around it.
};

/// None if the text has what the server never prints, and might read otherwise than we do: a comment, a
/// dollar quote, a Unicode escape, a string in two parts.
std::optional<std::vector<Lexeme>> lex(std::string_view sql);

}  // namespace packmule::postgres
