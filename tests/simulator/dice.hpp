#pragma once

#include <random>
#include <vector>

#include "model/world.hpp"

namespace packmule::test {

/// All the chance in a simulation. It uses no distribution, since those differ between standard libraries.
class Dice final : public Random {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int below(size_t limit) { return static_cast<int>(engine_() % limit); }
  bool chance(double share) { return below(1000) < share * 1000; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[static_cast<size_t>(below(choices.size()))];
  }
  void fill(std::span<uint8_t> bytes) override {
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(engine_());
  }

 private:
  std::mt19937_64 engine_;
};

class ManualClock final : public Clock {
 public:
  Time now() const override { return now_; }
  void advance(Duration time) { now_ += time; }

 private:
  Time now_{std::chrono::days(20'000)};
};

}  // namespace packmule::test
