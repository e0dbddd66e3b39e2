#include "benchmarks/sites.hpp"

#include <fmt/core.h>

#include "benchmarks/measure.hpp"

namespace packmule::bench {
namespace fs = std::filesystem;

void Sites::settle() const {
  for (int trip = 0; trip < 3; ++trip) {
    for (const char* site : {parent, child}) must(site, {"exchange", "drop"});
  }
  for (const auto& leftover : files()) fs::remove(leftover);
}

Pass Sites::time_pass(const std::string& site, int code) const {
  test::Outcome outcome;
  const double seconds = seconds_for([&] { outcome = attempt(site, {"run"}); });
  require_exit("the pass at " + site, outcome, code);
  return {seconds, static_cast<double>(outcome.peak_memory), Seconds(outcome.processor_time).count()};
}

double Sites::bytes_waiting() const {
  uintmax_t bytes = 0;
  for (const auto& message : files()) bytes += fs::file_size(message);
  return static_cast<double>(bytes);
}

void require_exit(std::string_view program, const test::Outcome& outcome, int code) {
  if (outcome.code == code) return;
  throw std::runtime_error(
      fmt::format("{} exited with {}, not {}:\n{}{}", program, outcome.code, code, outcome.out, outcome.err));
}

}  // namespace packmule::bench
