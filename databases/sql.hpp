// What the engines' SQL has in common.
#pragma once

#include <string>

#include "databases/database.hpp"

namespace packmule {

std::string quote(std::string_view name);
/// As a string of standard SQL. The text has no NUL.
std::string literal(std::string_view text);

/// The parts that `make` gives for 0 to count - 1, joined.
std::string list(size_t count, std::string_view separator, const auto& make) {
  std::string joined;
  for (size_t i = 0; i < count; ++i) (joined += i == 0 ? "" : separator) += make(i);
  return joined;
}

/// In parentheses that a comment at its end cannot swallow.
std::string enclose(const std::string& expression);
std::string join_condition(const Joining& joining);

std::string quote_all(const std::vector<std::string>& names);
/// The constraint, checked at the commit. `target` is the name of its table, as SQL.
std::string foreign_key_clause(const ForeignKey& key, const std::string& target);

}  // namespace packmule
