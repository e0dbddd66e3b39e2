#pragma once

#include "tests/simulator/mishaps/depot.hpp"

namespace packmule::test::mishaps {

/// An upgrade of the application that adds, renames and drops a column, and a tool that rebuilds tables. Each
/// site takes the steps in its own order.
class Migrations {
 public:
  Migrations(Fleet& fleet, const Depot& depot) : fleet_(fleet), depot_(depot) {}

  void step(Member& at);
  /// Takes the steps that are left, at every site. Each must have had a pass since its last step.
  void finish();

  void note_pass(const Member& at) { unseen_.erase(&at); }
  /// Its database has gone back, perhaps to between a step and the next pass.
  void note_return(const Member& at) { unseen_[&at] = {true, true}; }

 private:
  /// A rebuild matches columns by name, so a pass must come between it and a renaming.
  struct Unseen {
    bool renaming = false;
    bool rebuild = false;
  };

  Lines steps_left(Member& at) const;
  void run(Member& at, const std::string& statements);

  Fleet& fleet_;
  const Depot& depot_;
  std::map<const Member*, Unseen> unseen_;
};

}  // namespace packmule::test::mishaps
