#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

namespace packmule::bench {

using Stopwatch = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// The value that this share of `values` does not exceed.
double quantile(std::vector<double> values, double share);

/// How much work to time, and how often.
struct Effort {
  double scale = 1;
  int rounds = 3;

  /// At least 1.
  int64_t scaled(int64_t full) const;

  /// `round` returns an array of figures. This returns the median of each.
  template <class Round>
  auto medians(const Round& round) const {
    std::vector<decltype(round())> results(static_cast<size_t>(rounds));
    for (auto& result : results) result = round();
    auto middle = results.front();
    for (size_t figure = 0; figure < middle.size(); ++figure) {
      std::vector<double> values;
      values.reserve(results.size());
      for (const auto& result : results) values.push_back(result[figure]);
      middle[figure] = quantile(values, 0.5);
    }
    return middle;
  }
};

/// Writes out all that waits for the disk of the scratch folders.
void flush_disk();

/// How long `work` takes. It pays for nothing that the set-up left behind.
double seconds_for(const std::function<void()>& work);

/// The share of a core that each group of processes uses, while we sleep for `span`.
std::vector<double> shares_of_core(const std::vector<std::vector<pid_t>>& groups, Seconds span);

}  // namespace packmule::bench
