// What the agent takes from its surroundings. All of it is passed in, so a test can run a fleet from a seed.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>

#include "model/error.hpp"

namespace packmule {

using Time = std::chrono::sys_seconds;
using Duration = std::chrono::seconds;
using FineTime = std::chrono::sys_time<std::chrono::milliseconds>;

class Clock {
 public:
  virtual ~Clock() = default;
  /// May jump either way. It decides when to send, never what is right.
  virtual Time now() const = 0;
  /// The same, for putting messages in order.
  virtual FineTime finely() const { return now(); }
};

class Random {
 public:
  virtual ~Random() = default;
  virtual void fill(std::span<uint8_t> bytes) = 0;

  /// Never zero, and small enough for a signed database column.
  template <class Id>
  Id draw() {
    uint64_t value = 0;
    fill({reinterpret_cast<uint8_t*>(&value), sizeof value});
    return {value >> 1 | 1};
  }
};

/// How far some long work has got.
struct Headway {
  std::string work;
  std::string_view unit;  ///< Of `count`. Empty for bytes.
  uint64_t count = 0;
  double share = 0;  ///< Of all the work, if that is known.

  const Headway& with_share(uint64_t done, uint64_t all) {
    share = done >= all ? 1 : static_cast<double>(done) / static_cast<double>(all);
    return *this;
  }
};

/// Where work that carries on past a fault tells of it.
class Report {
 public:
  virtual ~Report() = default;
  /// Part of the work failed.
  virtual void failure(const Error& error) = 0;
  /// Worth knowing, but no failure.
  virtual void warning(const Error& error) = 0;
  /// What is going on, for somebody who is watching.
  virtual void progress(const std::string& line) = 0;
  /// The same, often, and soon out of date.
  virtual void headway(const Headway&) {}
  virtual bool is_watched() const { return false; }
};

}  // namespace packmule
