#pragma once

#include <set>
#include <string>

#include "tests/simulator/dice.hpp"

namespace packmule::test {

struct Branch {
  std::string name;
  size_t parent;  ///< Its place among the fleet's members.
  std::set<int> owners;
};

/// The sites below a root, each after its parent.
inline std::vector<Branch> draw_tree(Dice& dice) {
  return dice.pick<std::vector<Branch>>({
      {{"c", 0, {0}}},
      {{"c", 0, {0}}, {"d", 0, {0, 1}}},
      {{"c", 0, {0}}, {"d", 0, {1}}},
      {{"m", 0, {0, 1}}, {"c", 1, {0}}},
      {{"m", 0, {0, 1}}, {"c", 1, {0}}, {"d", 1, {0, 1}}, {"e", 0, {1, 2}}},
  });
}

}  // namespace packmule::test
