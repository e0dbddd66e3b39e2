#pragma once

#include "apply/conforming.hpp"

namespace packmule {

/// A parent's spelling becomes the child's. So a child must be able to give back what it was sent.
enum class Side { parent, child };

/// A peer's changes that do not fit our columns. Each waits to the end of the transaction, since a later
/// batch may put its value right.
class Misfits {
 public:
  Misfits(const Bench& bench, Side side) : bench_(bench), side_(side) {}

  /// Conforms the changes. One that does not fit becomes an `ask`, or at a child an update of nothing.
  std::vector<Fitting> sort_out(const Table& table, Changes& changes, BatchNumber base);
  /// Those that still wait are offenders.
  void give_up();

 private:
  struct Waiting {
    Action action{};
    std::string after;
    std::string before;
    Offence offence;
  };

  /// Makes one change of it and the one that waits for its row.
  void take_in_waiting(const Table& table, Changes& changes, size_t index);
  void refuse(const Table& table, Change sent, const Fitting& fitting, BatchNumber base);

  const Bench& bench_;
  Side side_;
  std::map<std::string, Waiting> waiting_;  // By key, as the peer spells it.
};

}  // namespace packmule
