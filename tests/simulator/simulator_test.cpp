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

Tally run_with_faults(uint64_t first, uint64_t last) {
  Tally tally = run_seeds(first, last);
  CHECK(tally.messages > 0);
  CHECK(tally.kills > 0);
  CHECK(tally.conflicts > 0);
  return tally;
}

void run_mixed(uint64_t skipped, uint64_t count) {
  const Tally tally = run_with_faults(first_mixed_seed + skipped, first_mixed_seed + skipped + count - 1);
  CHECK(tally.links.size() == 4);
  CHECK(tally.kills_at_postgres_commits > 0);
  CHECK(tally.truncations > 0);
  CHECK(tally.late_commits > 0);
}

Tally run_related(uint64_t first, uint64_t count) {
  Tally tally = run_with_faults(first, first + count - 1);
  CHECK(tally.live_changes > tally.killed_live_changes);
  CHECK(tally.killed_live_changes > 0);
  CHECK(tally.removals > 0);
  CHECK(tally.refusals > 0);
  return tally;
}

void run_mishaps(uint64_t skipped, uint64_t count) {
  const Tally tally = run_with_faults(first_mishap_seed + skipped, first_mishap_seed + skipped + count - 1);
  CHECK(tally.restores > 0);
  CHECK(tally.epochs > 0);
  CHECK(tally.clones > 0);
  CHECK(tally.migrations > 0);
  CHECK(tally.unsynced_writes > 0);
  CHECK(tally.verifications > 0);
}

TEST_CASE("simulated fleets keep every promise from seed 1 to 150") { run_with_faults(1, 150); }
TEST_CASE("simulated fleets keep every promise from seed 151 to 300") { run_with_faults(151, 300); }
TEST_CASE("simulated fleets of both engines keep every promise in the first 20 seeds") { run_mixed(0, 20); }
TEST_CASE("simulated fleets of both engines keep every promise in the next 20 seeds") { run_mixed(20, 20); }

TEST_CASE("simulated fleets whose rows follow others keep every promise") {
  CHECK(run_related(first_related_seed, 100).cascades > 0);
}

TEST_CASE("simulated fleets of both engines whose rows follow others keep every promise") {
  CHECK(run_related(first_mixed_seed - 1 + first_related_seed, 10).links.size() == 4);
}

TEST_CASE("simulated fleets recover from every mishap in the first 100 seeds") { run_mishaps(0, 100); }
TEST_CASE("simulated fleets recover from every mishap in the next 100 seeds") { run_mishaps(100, 100); }

TEST_CASE("simulated fleets of both engines recover from every mishap") {
  const uint64_t first = first_mixed_seed - 1 + first_mishap_seed;
  const Tally tally = run_with_faults(first, first + 11);
  CHECK(tally.links.size() == 4);
  CHECK(tally.epochs > 0);
}

TEST_CASE("a seed repeats its simulation exactly") {
  const Tally first = run_seeds(2, 6);
  CHECK(run_seeds(2, 6) == first);
  const Tally related = run_seeds(first_related_seed, first_related_seed + 2);
  CHECK(run_seeds(first_related_seed, first_related_seed + 2) == related);
  const Tally mishaps = run_seeds(first_mishap_seed, first_mishap_seed + 7);
  CHECK(run_seeds(first_mishap_seed, first_mishap_seed + 7) == mishaps);
}

// For `make soak`, which names the seeds.
TEST_CASE("soak", "[.]") {
  const char* seeds = std::getenv("PACKMULE_SEEDS");
  REQUIRE(seeds != nullptr);
  const std::string range = seeds;
  const Tally tally = run_seeds(std::stoull(range), std::stoull(range.substr(range.find('-') + 1)));
  fmt::print(
      "Seeds {}: {} messages, {} kills, {} conflicts, {} truncations, {} late commits, {} live changes ({} "
      "killed), {} removals, {} refusals, {} cascades, {} restores, {} epochs, {} clones, {} migrations, {} "
      "power cuts ({} writes taken), {} verifications.\n",
      range, tally.messages, tally.kills, tally.conflicts, tally.truncations, tally.late_commits,
      tally.live_changes, tally.killed_live_changes, tally.removals, tally.refusals, tally.cascades,
      tally.restores, tally.epochs, tally.clones, tally.migrations, tally.power_cuts, tally.unsynced_writes,
      tally.verifications);
}

}  // namespace
}  // namespace packmule::test
