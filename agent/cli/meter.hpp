#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "model/world.hpp"

namespace packmule::cli {

/// Puts the headway of long work into words, with its rate and the time that is left.
class Meter {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  /// Nothing while the work is young, or if the last line is still fresh.
  std::optional<std::string> line_for(const Headway& headway, Instant now);

 private:
  Headway first_;  // Of the present work.
  uint64_t last_count_ = 0;
  Instant began_;
  Instant shown_;
};

}  // namespace packmule::cli
