#pragma once

#include "apply/past.hpp"
#include "links/audiences.hpp"
#include "links/scanned_log.hpp"
#include "links/workplace.hpp"
#include "publications/tracker.hpp"

namespace packmule {

/// Turns one scan into batches for the children, by what each held at the last. A child that wrote in this
/// scan is an audience by itself.
class Downward {
 public:
  /// For the log's segments of this `group`, or with 0 for the whole of it.
  Downward(const Workplace& place, Catalog& catalog, Press& press, const std::vector<Link>& links,
           const ScannedLog& log, uint32_t group, Tracker& tracker);

  bool is_idle() const { return groups_.empty(); }
  void route(const NetRows& net);
  /// Adds the rows that changed hands with no change to themselves, and the tables that have gaps. Ends every
  /// body.
  const Audiences& finish(Snapshot& snapshot);

 private:
  struct Group {
    const Shares* shares;
    LinkId writer;
    Portion portion;
  };

  void start_table(const Table& table);
  /// Sets `members` to whom the rows belong by their own values, and by the stakes that the tracker gives
  /// them.
  void test(const Rows& rows, const Members* stakes, Members& members);
  void route_row(const NetRows& net, size_t row);
  void route_moved(const Table& table, const Rows& rows, const Tracker::Verdict& verdict);
  void reload(const Table& table, Snapshot& snapshot, Gap gap);

  const Workplace& place_;
  Catalog& catalog_;
  Tracker& tracker_;
  const std::map<TableId, Gap>& gaps_;
  bool is_whole_log_;
  Audiences audiences_;
  std::vector<Group> groups_;
  std::map<LinkId, Audience> writers_;
  ChangeIndex sent_;
  uint32_t segment_ = 0;

  TableId table_;
  std::vector<Audience> receivers_;
  std::optional<Membership> unrelated_;
  std::vector<std::vector<Audience>> stakeholders_;  // For each of the tracker's stakes.
  Members by_own_values_;
  Members held_;
  Members belongs_;
  std::vector<Audience> concerned_;
};

}  // namespace packmule
