#pragma once

#include <optional>
#include <string>
#include <vector>

#include "databases/database.hpp"
#include "store/shelf.hpp"

namespace packmule {

enum class Direction : uint8_t { both, down, up, last = up };

std::string_view name_of(Direction direction);
std::optional<Direction> direction_named(std::string_view name);

/// What a child may do with a table.
struct Terms {
  Direction direction{};
  bool handover = false;          ///< It may give a row to another subscriber.
  bool deletes = true;            ///< Else its deletes stay with it.
  bool application_keys = false;  ///< The application makes keys unique itself, so there are no key blocks.

  bool wants_key_blocks() const { return direction != Direction::down && !application_keys; }
  bool operator==(const Terms&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.direction, self.handover, self.deletes, self.application_keys);
  }
};

struct ColumnRule {
  std::string column;  ///< Empty for every column that has no rule of its own.
  Rule rule;

  bool operator==(const ColumnRule&) const = default;
  static auto fields(auto& self) { return std::tie(self.column, self.rule); }
};

struct PublishedTable {
  std::string name;
  Criteria criteria;
  std::vector<std::string> columns;  ///< Empty for all of them.
  Terms terms;
  std::vector<ColumnRule> rules;
  std::vector<Follows> follows;
  /// What `columns` came to when it was published. A column that is renamed stays on its side.
  std::vector<ColumnId> shown;
  std::vector<ColumnId> hidden;

  bool operator==(const PublishedTable&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.name, self.criteria, self.columns, self.terms, self.rules, self.follows, self.shown,
                    self.hidden);
  }
};

struct Publication {
  std::string name;
  std::vector<PublishedTable> tables;

  /// Whether a subscription to it needs a value.
  bool is_split() const;
  static auto fields(auto& self) { return std::tie(self.name, self.tables); }
};

struct Subscription {
  std::string publication;
  std::optional<std::string> value;

  std::string text() const { return publication + (value ? "=" + *value : ""); }

  auto operator<=>(const Subscription&) const = default;
  static auto fields(auto& self) { return std::tie(self.publication, self.value); }
};

/// By name in lower case.
using Publications = Shelf<ShelfName::publications, Publication>;
/// By link.
using Subscriptions = Shelf<ShelfName::subscriptions, std::vector<Subscription>>;

/// Where the publication gives none, a table that came from a parent keeps the parent's.
Rules rules_for(const PublishedTable& published, const Table& table);

/// Sets `shown` and `hidden`, for a table that is captured.
void pin_columns(PublishedTable& published, const Table& table);
/// The places of the columns that a subscriber may know of, in the table's order.
std::vector<ColumnIndex> visible_columns(const PublishedTable& published, const Table& table);

}  // namespace packmule
