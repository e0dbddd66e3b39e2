#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace packmule {

enum class Resolve : uint8_t { parent, child, add, max, min, newest, last = newest };

/// What decides when both ends have changed a column.
struct Rule {
  Resolve resolve{};
  std::string clock;  ///< For `newest`: the column whose greater value wins.

  bool operator==(const Rule&) const = default;
  static auto fields(auto& self) { return std::tie(self.resolve, self.clock); }
};

/// One for each column of a table.
using Rules = std::vector<Rule>;

/// For any but `newest`, which needs a column.
std::optional<Rule> rule_named(std::string_view name);
std::string show(const Rule& rule);

}  // namespace packmule
