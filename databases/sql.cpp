#include "databases/sql.hpp"

#include <fmt/core.h>

#include <array>

#include "model/text.hpp"

namespace packmule {
namespace {

std::string enclosed(std::string_view text, char mark) {
  std::string quoted(1, mark);
  for (const char next : text) quoted.append(next == mark ? 2 : 1, next);
  return quoted + mark;
}

}  // namespace

std::string quote(std::string_view name) { return enclosed(name, '"'); }

std::string literal(std::string_view text) { return enclosed(text, '\''); }

std::string enclose(const std::string& expression) { return "(" + expression + "\n)"; }

std::string followed_alias(const std::string& follower, const std::string& followed) {
  return same_name(short_name(follower), short_name(followed)) ? "followed" : short_name(followed);
}

std::string Joining::alias_of(Toward side) const {
  return side == Toward::followed ? followed_alias(follower.name, followed.name) : short_name(follower.name);
}

std::string join_condition(const Joining& joining) {
  const Follows& follows = joining.follows;
  if (!follows.on.empty()) return enclose(follows.on);
  return list(follows.columns.size(), " AND ", [&](size_t i) {
    const auto ours = quote(joining.alias_of(Toward::followers)) + "." + quote(follows.columns[i]);
    const auto theirs = quote(joining.alias_of(Toward::followed)) + "." + quote(follows.their_columns[i]);
    return ours + " = " + theirs;
  });
}

std::string quote_all(const std::vector<std::string>& names) {
  return list(names.size(), ", ", [&](size_t i) { return quote(names[i]); });
}

std::string foreign_key_clause(const ForeignKey& key, const std::string& target) {
  constexpr std::array reactions = {"NO ACTION", "CASCADE", "SET NULL", "SET DEFAULT"};
  return fmt::format(
      "FOREIGN KEY ({}) REFERENCES {} ({}) ON DELETE {} ON UPDATE {} DEFERRABLE INITIALLY DEFERRED",
      quote_all(key.columns), target, quote_all(key.target_columns),
      reactions.at(static_cast<size_t>(key.on_delete)), reactions.at(static_cast<size_t>(key.on_update)));
}

}  // namespace packmule
