#include "tests/support/engines.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace packmule::test {
namespace {

std::string name_of(Engine engine) { return engine == Engine::sqlite ? "sqlite" : "postgres"; }

}  // namespace

std::string name_of(Engines engines) { return name_of(engines.parent) + "-" + name_of(engines.child); }

std::vector<Engines> chosen_pairs() {
  using enum Engine;
  std::vector<Engines> all = {{sqlite, sqlite}, {sqlite, postgres}, {postgres, sqlite}, {postgres, postgres}};
  const char* names = std::getenv("PACKMULE_PAIRS");
  if (names == nullptr || *names == '\0') return all;
  std::vector<Engines> chosen;
  std::istringstream list(names);
  for (std::string name; std::getline(list, name, ',');) {
    const auto found = std::ranges::find_if(all, [&](Engines pair) { return name_of(pair) == name; });
    if (found == all.end())
      throw std::runtime_error("PACKMULE_PAIRS: " + name + " is no pair such as postgres-sqlite");
    chosen.push_back(*found);
  }
  return chosen;
}

}  // namespace packmule::test
