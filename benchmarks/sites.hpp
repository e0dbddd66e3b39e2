#pragma once

#include "tests/support/office.hpp"

namespace packmule::bench {

using test::Words;

constexpr const char* parent = "hq";
constexpr const char* child = "north";
/// Names the peer's database, which is no site's.
constexpr const char* peer = "peer";

struct Pass {
  double seconds;
  double peak_memory;
  double processor_seconds;
};

/// A parent and its child, on any engines.
class Sites : public test::Office {
 public:
  using Office::Office;

  /// Passes by the folder until all is delivered and confirmed.
  void settle() const;
  /// Throws unless the pass exits with `code`.
  Pass time_pass(const std::string& site, int code = 0) const;
  /// The same, with the peak of its private memory, which costs a little time to watch. `wrapper` starts it.
  Pass watch_pass(const std::string& site, const Words& wrapper = {}) const;
  /// The median seconds of many runs of a command at the parent.
  double time_quick(const Words& command) const;
  /// The size of the messages that wait in the folder.
  double bytes_waiting() const;
};

/// Throws, with all that the program printed, unless it exited with `code`.
void require_exit(std::string_view program, const test::Outcome& outcome, int code = 0);

}  // namespace packmule::bench
