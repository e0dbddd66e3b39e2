// The application's own account of what it wrote, and of what must therefore be found in the end. A mishap
// excuses only the writes of which it left no trace.
#pragma once

#include "tests/simulator/mishaps/writes.hpp"

namespace packmule::test::mishaps {

/// What a database has been through, which its rows do not show. It is backed up and restored with them.
struct Recollection {
  std::set<RowKey> present;
  std::set<RowKey> deleted;
  std::set<RowKey> unscanned;  ///< Inserted since the last whole pass.
};

class Account {
 public:
  explicit Account(Fleet& fleet) : fleet_(fleet) {}

  /// Runs a statement of the application's, and notes which writes it made and did away with.
  void write(Member& at, const std::string& statement);
  /// To be called whenever a site's rows may have changed.
  void look(Member& at);
  void note_pass(const Member& at) { recollection(at).unscanned.clear(); }
  Recollection& recollection(const Member& at) { return recollections_[at.folder]; }

  /// Each of these runs a mishap, and excuses what it must.
  void restore(Member& at, const std::function<void()>& mishap);
  void cut_power(Member& at, const std::function<void()>& mishap);
  /// `sent` has reached the parent, whoever sent it.
  void lose_site(Member& at, const Writes& sent, const std::function<void()>& mishap);

  /// For a fleet that has converged: each write stands, was overwritten knowingly, or is in a conflict log.
  void check_nothing_is_lost();
  /// The same, but no conflict log counts.
  void check_all_stands();

  std::set<RowKey> moved;  ///< Rows that may have left a child without having been deleted.
  /// Marks in a column that may wait for the other end. That cannot see them, so they go with their row.
  Writes waiting;

 private:
  Writes traces();
  Writes outcome();
  bool is_accounted_for(const Write& write, const Writes& found) const;

  Fleet& fleet_;
  std::map<std::filesystem::path, Recollection> recollections_;
  std::map<Write, std::filesystem::path> writers_;
  std::multimap<Write, Write> successors_;
  Writes owed_;
  Writes queued_;      // As a fleet's only restore found them. These may end in a conflict log.
  Writes taken_back_;  // From a conflict log, by a restore.
  // Deletions that cancel an insert before any scan. If another history of the site has sent that insert,
  // they cannot be told from its loss.
  Writes cancellations_;
  bool has_forked_ = false;
};

}  // namespace packmule::test::mishaps
