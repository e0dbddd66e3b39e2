#pragma once

#include "tests/simulator/fleet.hpp"

namespace packmule::test::mishaps {

/// While this lasts, the disks under a fleet's SQLite databases keep a write, or the removal of a file, only
/// once it is synced. There may be one at a time.
class ForgetfulDisks {
 public:
  explicit ForgetfulDisks(Fleet& fleet);
  ForgetfulDisks(const ForgetfulDisks&) = delete;
  ForgetfulDisks& operator=(const ForgetfulDisks&) = delete;
  ~ForgetfulDisks();

  /// Stops a site on SQLite, puts its files back to what was synced, and starts it again.
  void cut_power(Member& at);
  /// Syncs the files of a site that is stopped.
  static void sync(const Member& at);

 private:
  Fleet& fleet_;
};

}  // namespace packmule::test::mishaps
