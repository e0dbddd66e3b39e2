// The real clock, and real chance.
#pragma once

#include "model/world.hpp"

namespace packmule {

class SystemClock final : public Clock {
 public:
  Time now() const override { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }
  FineTime finely() const override {
    return std::chrono::floor<FineTime::duration>(std::chrono::system_clock::now());
  }
};

class SystemRandom final : public Random {
 public:
  void fill(std::span<uint8_t> bytes) override;
};

}  // namespace packmule
