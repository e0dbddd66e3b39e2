#include <fmt/core.h>

#include <cstdlib>

#include "tests/catch.hpp"
#include "tests/simulator/scenarios.hpp"

namespace packmule::test {
namespace {

Tally run_seeds(uint64_t first, uint64_t last) {
  Tally tally;
  for (uint64_t seed = first; seed <= last; ++seed) {
    INFO(fmt::format("To repeat it: make soak SEEDS={0}-{0}", seed));
    const std::string broken = simulate(seed, tally);
    CAPTURE(broken);
    CHECK(broken.empty());
  }
  return tally;
}

void run_with_faults(uint64_t first, uint64_t last) {
  const Tally tally = run_seeds(first, last);
  CHECK(tally.messages > 0);
  CHECK(tally.kills > 0);
  CHECK(tally.conflicts > 0);
}

TEST_CASE("simulated fleets keep every promise from seed 1 to 150") { run_with_faults(1, 150); }
TEST_CASE("simulated fleets keep every promise from seed 151 to 300") { run_with_faults(151, 300); }

TEST_CASE("a seed repeats its simulation exactly") {
  const Tally first = run_seeds(2, 6);
  const Tally second = run_seeds(2, 6);
  CHECK(std::tie(first.messages, first.kills, first.conflicts) ==
        std::tie(second.messages, second.kills, second.conflicts));
}

// For `make soak`, which names the seeds.
TEST_CASE("soak", "[.]") {
  const char* seeds = std::getenv("PACKMULE_SEEDS");
  REQUIRE(seeds != nullptr);
  const std::string range = seeds;
  const Tally tally = run_seeds(std::stoull(range), std::stoull(range.substr(range.find('-') + 1)));
  fmt::print("Seeds {}: {} messages, {} kills, {} conflicts.\n", range, tally.messages, tally.kills,
             tally.conflicts);
}

}  // namespace
}  // namespace packmule::test
