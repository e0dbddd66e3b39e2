// Faults of the machine, for one run of the program. Each is a list of variables for shim.cpp.
#pragma once

#include "model/world.hpp"
#include "tests/commands/observing.hpp"

namespace packmule::test::machine {

using namespace commands;

/// The files whose paths start with `disk` take `room` bytes in all, and then no more.
Words small_disk(const Office& office, const std::string& disk, size_t room);
/// They take nothing for as long as the file `mark` exists.
Words full_disk_while(const Office& office, const std::string& disk, const std::string& mark);
/// Nothing larger can be mapped. `ulimit -v` would not let the sanitizers start.
Words address_space(size_t size);
Words clock_ahead(Duration offset);

Launch launch_with(const Words& fault, const Office& office, const std::string& site, const Words& words);
inline Outcome pass_with(const Words& fault, const Office& office, const std::string& site) {
  return run(launch_with(fault, office, site, {"run"}));
}

/// Whether it came true within half a minute.
bool eventually(const std::function<bool()>& condition);

/// Two ends that add notes, and add to one total. So a change that is lost shows, and one that is repeated.
class Books : public Office {
 public:
  explicit Books(Engines engines = {}, const Words& link_options = {});

  /// Adds a note that does not compress.
  void write(const std::string& site, size_t size = 100);
  bool has_all(const std::string& site) const;
  /// Checks that both ends have all that was written, and know that the other has.
  void check_level() const;
  /// The same, after a few rounds with no fault.
  void check_recovery() const;
  uint64_t queue_size(const std::string& site) const;

 private:
  int written_ = 0;
};

}  // namespace packmule::test::machine
