#include "model/rule.hpp"

#include <array>

#include "model/text.hpp"

namespace packmule {
namespace {

constexpr std::array<std::string_view, 5> plain_rules = {"parent", "child", "add", "max", "min"};

}  // namespace

std::optional<Rule> rule_named(std::string_view name) {
  for (size_t i = 0; i < plain_rules.size(); ++i) {
    if (same_name(plain_rules[i], name)) return Rule{static_cast<Resolve>(i)};
  }
  return std::nullopt;
}

std::string show(const Rule& rule) {
  return rule.resolve == Resolve::newest ? "newest " + rule.clock
                                         : std::string(plain_rules.at(static_cast<size_t>(rule.resolve)));
}

}  // namespace packmule
