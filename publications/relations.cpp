#include "publications/relations.hpp"

#include <fmt/core.h>

#include <regex>
#include <set>

#include "model/text.hpp"

namespace packmule {
namespace {

/// Each way in which a foreign key lets one table follow another. A table follows itself the way that its key
/// points.
std::vector<Follows> keys_between(const Table& follower, const Table& followed, Database& database) {
  std::vector<Follows> ways;
  for (const ForeignKey& key : database.foreign_keys(follower)) {
    if (same_name(key.target, followed.name))
      ways.push_back({followed.name, "", key.columns, key.target_columns});
  }
  for (const ForeignKey& key :
       follower.name == followed.name ? std::vector<ForeignKey>() : database.foreign_keys(followed)) {
    if (same_name(key.target, follower.name))
      ways.push_back({followed.name, "", key.target_columns, key.columns});
  }
  return ways;
}

std::string as_condition(const std::string& follower, const Follows& way) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < way.columns.size(); ++i)
    parts.push_back(fmt::format("{}.{} = {}.{}", short_name(follower), way.columns[i],
                                followed_alias(follower, way.table), way.their_columns[i]));
  return "on = \"" + join(parts, " AND ") + "\"";
}

/// So that an `on` which only equates columns gets its indexes, and counts as the foreign key that it may be.
void find_equalities(const Table& follower, const Table& followed, Follows& follows) {
  static const std::regex equality(R"re(\s*"?(\w+)"?\."?(\w+)"?\s*=\s*"?(\w+)"?\."?(\w+)"?\s*(and\b|$))re",
                                   std::regex::icase);
  constexpr size_t longest = 2000;
  Follows plain{follows.table, follows.on};
  std::smatch parts;
  for (std::string rest = follows.on; !rest.empty(); rest = parts.suffix()) {
    if (rest.size() > longest ||
        !std::regex_search(rest, parts, equality, std::regex_constants::match_continuous))
      return;
    const size_t ours = same_name(parts.str(1), short_name(follower.name)) ? 1 : 3;
    const auto column = follower.find(parts.str(ours + 1));
    const auto theirs = followed.find(parts.str(5 - ours));
    if (!column || !theirs || !same_name(parts.str(ours), short_name(follower.name)) ||
        !same_name(parts.str(4 - ours), followed_alias(follower.name, followed.name)))
      return;
    plain.columns.push_back(follower.columns[*column].name);
    plain.their_columns.push_back(followed.columns[*theirs].name);
  }
  follows = plain;
}

/// Returns the fault, if there is one.
std::string resolve(const Table& follower, Follows& follows, const Publication& publication,
                    Database& database) {
  const auto description = database.describe(follows.table);
  if (!description) return fmt::format("it follows {}, but there is no such table", follows.table);
  const Table& followed = description->table;
  follows = {followed.name, follows.on};
  if (!std::ranges::contains(publication.tables, followed.name, &PublishedTable::name))
    return fmt::format("it follows {}, which is not in this publication", followed.name);
  if (follows.on.empty()) {
    const auto ways = keys_between(follower, followed, database);
    if (ways.empty())
      return fmt::format(
          R"(it follows {0}, but no foreign key joins the two; write follows = {{ table = "{0}", on = "..." }})",
          followed.name);
    std::vector<std::string> choices;
    choices.reserve(ways.size());
    for (const Follows& way : ways) choices.push_back(as_condition(follower.name, way));
    if (ways.size() > 1)
      return fmt::format("it is ambiguous how it follows {}, since {} foreign keys join the two; choose {}",
                         followed.name, ways.size(), join(choices, ", or "));
    follows = ways[0];
    return {};
  }
  try {
    database.check_join({follower, followed, follows});
  } catch (const Error& error) {
    if (error.remedy() == Remedy::try_later) throw;
    return fmt::format("the `on` by which it follows {} is wrong: {}", followed.name, error.what());
  }
  find_equalities(follower, followed, follows);
  return {};
}

/// Extends a path of tables that follow each other until it comes back to its start, if it can.
bool closes_circle(const Publication& publication, std::vector<std::string>& path,
                   std::set<std::string>& seen) {
  for (const Follows& follows :
       std::ranges::find(publication.tables, path.back(), &PublishedTable::name)->follows) {
    if (follows.table == path.back()) continue;
    path.push_back(follows.table);
    if (follows.table == path.front() ||
        (seen.insert(follows.table).second && closes_circle(publication, path, seen)))
      return true;
    path.pop_back();
  }
  return false;
}

}  // namespace

void review_relations(Publication& publication, Database& database, std::vector<std::string>& faults) {
  const size_t known_faults = faults.size();
  for (PublishedTable& published : publication.tables) {
    for (Follows& follows : published.follows) {
      const auto fault =
          resolve(database.describe(published.name).value().table, follows, publication, database);
      if (!fault.empty()) faults.push_back(fmt::format("{}: {}", published.name, fault));
    }
  }
  if (faults.size() > known_faults) return;
  for (const PublishedTable& published : publication.tables) {
    std::vector<std::string> path = {published.name};
    std::set<std::string> seen;
    if (!closes_circle(publication, path, seen)) continue;
    return faults.push_back(
        fmt::format("{}: `follows` is circular: {}; let one of them stand by its own filter", published.name,
                    join(path, " follows ")));
  }
}

std::vector<WantedTable> tables_wanted_by(const Publication& publication) {
  std::vector<WantedTable> wanted;
  for (const PublishedTable& table : publication.tables) {
    wanted.push_back({table.name, table.terms.wants_key_blocks()});
    for (const auto& inner : table.criteria.reads) wanted.push_back({.name = inner, .is_only_watched = true});
    for (const Follows& follows : table.follows) {
      wanted.push_back({.name = table.name, .index = follows.columns});
      wanted.push_back({.name = follows.table, .index = follows.their_columns});
    }
  }
  return wanted;
}

}  // namespace packmule
