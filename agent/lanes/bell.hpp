#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

#include "transports/files.hpp"

namespace packmule {

/// Wakes one thread, to look for news or to stop. Other threads, and signal handlers, may ring it.
class Bell {
 public:
  Bell();

  void ring();
  void ring_to_stop();
  const std::atomic<bool>& stopped() const { return stopped_; }

  /// Readable from a ring until `silence`.
  int descriptor() const { return event_.number(); }
  void silence();
  /// Until it rings, at the latest.
  void wait(std::chrono::milliseconds longest);
  /// For the whole time, unless it is told to stop. A ring in between is used up.
  void rest(std::chrono::milliseconds time);

 private:
  Descriptor event_;
  std::atomic<bool> stopped_ = false;
};

/// A pause that doubles while nothing happens.
class Backoff {
 public:
  Backoff(std::chrono::milliseconds shortest, std::chrono::milliseconds longest)
      : shortest_(shortest), longest_(longest), next_(shortest) {}

  std::chrono::milliseconds shortest() const { return shortest_; }
  void reset() { next_ = shortest_; }
  std::chrono::milliseconds next() { return std::exchange(next_, std::min(2 * next_, longest_)); }

 private:
  std::chrono::milliseconds shortest_;
  std::chrono::milliseconds longest_;
  std::chrono::milliseconds next_;
};

/// A moment to come, by a clock that does not jump. It starts out due.
class Alarm {
 public:
  void set(std::chrono::milliseconds delay) { when_ = std::chrono::steady_clock::now() + delay; }
  std::chrono::milliseconds left() const {
    return std::max(std::chrono::ceil<std::chrono::milliseconds>(when_ - std::chrono::steady_clock::now()),
                    {});
  }
  bool is_due() const { return left().count() == 0; }
  /// If it is due, sets it again and returns true.
  bool recurs(std::chrono::milliseconds delay) {
    const bool due = is_due();
    if (due) set(delay);
    return due;
  }

 private:
  std::chrono::steady_clock::time_point when_;
};

}  // namespace packmule
