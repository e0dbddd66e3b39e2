#include "publications/definition_file.hpp"

#include <toml++/toml.h>

#include "model/text.hpp"

namespace packmule {
namespace {

class Parser {
 public:
  explicit Parser(std::vector<std::string>& faults) : faults_(faults) {}

  std::vector<PublishedTable> tables(const toml::table& file) {
    std::vector<PublishedTable> tables;
    for (const auto& [key, node] : file) {
      if (!same_name(key.str(), "tables") || !node.is_table()) {
        fault(node, fmt::format("unknown key '{}'; each table goes under a line such as [tables.orders]",
                                key.str()));
        continue;
      }
      for (const auto& [name, settings] : *node.as_table()) tables.push_back(table(name.str(), settings));
    }
    return tables;
  }

 private:
  PublishedTable table(std::string_view name, const toml::node& settings) {
    PublishedTable table{.name = std::string(name)};
    if (!settings.is_table()) {
      fault(settings, fmt::format("write [tables.{}] on a line of its own", name));
      return table;
    }
    std::vector<std::string> seen;
    for (const auto& [written, node] : *settings.as_table()) {
      const auto key = lower_case(written.str());
      if (std::ranges::contains(seen, key)) fault(node, fmt::format("'{}' is given twice", key));
      seen.push_back(key);
      set(table, key, node);
    }
    return table;
  }

  void set(PublishedTable& table, const std::string& key, const toml::node& node) {
    if (key == "where") {
      table.criteria.where = text(key, node);
    } else if (key == "subscribe_by") {
      table.criteria.subscribe_by = text(key, node);
    } else if (key == "direction") {
      const auto direction = direction_named(node.value_or(std::string()));
      if (!direction) fault(node, R"(direction must be "both", "down" or "up")");
      table.terms.direction = direction.value_or(Direction::both);
    } else if (key == "columns") {
      if (!node.is_array() || node.as_array()->empty())
        return fault(node, R"(columns must be a list, such as ["id", "name"])");
      for (const toml::node& column : *node.as_array()) table.columns.push_back(text("each column", column));
    } else if (key == "follows") {
      if (!node.is_array()) return table.follows.push_back(follows(node));
      if (node.as_array()->empty()) fault(node, "follows names no table");
      for (const toml::node& each : *node.as_array()) table.follows.push_back(follows(each));
    } else if (key == "resolve") {
      table.rules = rules(node);
    } else if (key == "handover" || key == "deletes") {
      if (!node.is_boolean()) fault(node, key + " must be true or false, with no quotes");
      (key == "handover" ? table.terms.handover : table.terms.deletes) = node.value_or(false);
    } else if (key == "keys") {
      table.terms.application_keys = same_name(node.value_or(std::string()), "application");
      if (!table.terms.application_keys) fault(node, R"(keys must be "application", or be left out)");
    } else {
      fault(node,
            fmt::format(
                "unknown key '{}'; this version knows where, subscribe_by, follows, columns, direction, "
                "resolve, keys, handover and deletes",
                key));
    }
  }

  Follows follows(const toml::node& node) {
    if (!node.is_table()) return {text("follows", node)};
    Follows follows;
    for (const auto& [key, value] : *node.as_table()) {
      if (same_name(key.str(), "table") || same_name(key.str(), "on")) {
        (same_name(key.str(), "on") ? follows.on : follows.table) = text(key.str(), value);
      } else {
        fault(value, fmt::format("unknown key '{}'; follows takes table and on", key.str()));
      }
    }
    if (follows.table.empty()) fault(node, R"(write follows = { table = "NAME", on = "..." })");
    return follows;
  }

  /// `{ newest = "max" }` is the rule for a column named newest, and not a clock named max.
  static std::optional<Rule> rule(const toml::node& node) {
    if (!node.is_table()) return rule_named(node.value_or(std::string()));
    const toml::table& entries = *node.as_table();
    if (entries.size() != 1 || !same_name(entries.begin()->first.str(), "newest")) return std::nullopt;
    const auto clock = entries.begin()->second.value_or(std::string());
    return clock.empty() || rule_named(clock) ? std::nullopt : std::optional(Rule{Resolve::newest, clock});
  }

  std::vector<ColumnRule> rules(const toml::node& node) {
    constexpr auto choices = R"("parent", "child", "add", "max", "min" or { newest = "COLUMN" })";
    if (const auto for_all = rule(node)) return {{"", *for_all}};
    std::vector<ColumnRule> rules;
    if (!node.is_table())
      fault(node, fmt::format("resolve must be {}, or one of them for each column", choices));
    for (const auto& [column, value] : node.is_table() ? *node.as_table() : toml::table()) {
      if (const auto its_own = rule(value); its_own && !column.empty()) {
        rules.push_back({std::string(column.str()), *its_own});
      } else {
        fault(node, fmt::format("the rule for {} must be {}", column.str(), choices));
      }
    }
    return rules;
  }

  /// An empty filter would publish everything, so it is taken for a slip.
  std::string text(std::string_view what, const toml::node& node) {
    auto value = node.value_or(std::string());
    if (value.empty()) fault(node, fmt::format("{} must be text in quotes, and not empty", what));
    return value;
  }

  void fault(const toml::node& node, const std::string& what) {
    faults_.push_back(fmt::format("line {}: {}", node.source().begin.line, what));
  }

  std::vector<std::string>& faults_;
};

}  // namespace

Publication parse_definition(std::string name, std::string_view text, std::vector<std::string>& faults) {
  Publication publication{std::move(name)};
  try {
    publication.tables = Parser(faults).tables(toml::parse(text));
  } catch (const toml::parse_error& error) {
    faults.push_back(fmt::format("line {}: this is not TOML in UTF-8: {}", error.source().begin.line,
                                 error.description()));
  }
  return publication;
}

}  // namespace packmule
