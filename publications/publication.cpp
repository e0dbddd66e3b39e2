#include "publications/publication.hpp"

#include "model/text.hpp"

namespace packmule {
namespace {

constexpr std::array<std::string_view, 3> direction_names = {"both", "down", "up"};

}  // namespace

std::string_view name_of(Direction direction) { return direction_names.at(static_cast<size_t>(direction)); }

std::optional<Direction> direction_named(std::string_view name) {
  for (const Direction direction : {Direction::both, Direction::down, Direction::up}) {
    if (same_name(name_of(direction), name)) return direction;
  }
  return std::nullopt;
}

bool Publication::is_split() const {
  return std::ranges::any_of(
      tables, [](const PublishedTable& table) { return !table.criteria.subscribe_by.empty(); });
}

Rules rules_for(const PublishedTable& published, const Table& table) {
  Rules rules = table.rules();
  for (const auto& [column, rule] : published.rules) {
    if (column.empty()) std::ranges::fill(rules, rule);
  }
  // A clock that went back would make older edits win from then on.
  for (const auto& [column, rule] : published.rules) {
    if (const auto clock = table.find(rule.clock); clock && rule.resolve == Resolve::newest)
      rules[*clock] = rule;
  }
  for (const auto& [column, rule] : published.rules) {
    if (const auto index = table.find(column); index && !column.empty()) rules[*index] = rule;
  }
  return rules;
}

void pin_columns(PublishedTable& published, const Table& table) {
  const auto visible = visible_columns(published, table);
  for (ColumnIndex i = 0; i < table.width() && !published.columns.empty(); ++i)
    (std::ranges::binary_search(visible, i) ? published.shown : published.hidden)
        .push_back(table.columns[i].id);
}

std::vector<ColumnIndex> visible_columns(const PublishedTable& published, const Table& table) {
  std::vector<ColumnIndex> visible;
  for (ColumnIndex i = 0; i < table.width(); ++i) {
    const auto names_it = [&](const std::string& name) { return same_name(name, table.columns[i].name); };
    const auto is_among = [&](const std::vector<ColumnId>& ids) {
      return std::ranges::contains(ids, table.columns[i].id);
    };
    const bool is_listed = is_among(published.shown) ||
                           (!is_among(published.hidden) && std::ranges::any_of(published.columns, names_it));
    if (published.columns.empty() || is_listed || i < table.key_width) visible.push_back(i);
  }
  return visible;
}

}  // namespace packmule
