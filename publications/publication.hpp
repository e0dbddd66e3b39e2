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

struct PublishedTable {
  std::string name;
  Criteria criteria;
  std::vector<std::string> columns;  ///< Empty for all of them.
  Direction direction{};

  bool operator==(const PublishedTable&) const = default;
  static auto fields(auto& self) { return std::tie(self.name, self.criteria, self.columns, self.direction); }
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

  auto operator<=>(const Subscription&) const = default;
  static auto fields(auto& self) { return std::tie(self.publication, self.value); }
};

/// By name in lower case.
using Publications = Shelf<ShelfName::publications, Publication>;
/// By link.
using Subscriptions = Shelf<ShelfName::subscriptions, std::vector<Subscription>>;

/// The places of the columns that a subscriber may know of, in the table's order.
std::vector<ColumnIndex> visible_columns(const PublishedTable& published, const Table& table);

}  // namespace packmule
