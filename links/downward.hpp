#pragma once

#include <set>

#include "apply/past.hpp"
#include "links/body_writer.hpp"
#include "links/workplace.hpp"
#include "publications/membership.hpp"

namespace packmule {

/// What the log shows of one child's own batches.
struct Heard {
  BatchNumber earliest_base = Place::never().batch;
  std::set<TableId> tables;
};

/// Turns one scan into batches for the children. Those that are owed the same changes form one audience, and
/// share a body. A child that wrote in this scan is an audience by itself.
class Downward {
 public:
  struct Group {
    const Shares* shares;
    LinkId writer;
    bool loading;
    BodyWriter body;
    std::vector<LinkId> links;
  };

  Downward(const Workplace& place, Catalog& catalog, Press& press, const std::vector<Link>& links,
           const std::map<LinkId, Heard>& heard);

  void route(const NetRows& net);
  /// Writes the first loads, and ends every body.
  void finish(Snapshot& snapshot);
  const std::vector<Group>& groups() const { return groups_; }

 private:
  /// Gets ready to write a table for the groups that are loading, or for the others.
  void start_table(const Table& table, bool loading);
  void route_row(const NetRows& net, size_t row);
  void load(const Table& table, Snapshot& snapshot);
  void add(Group& group, const Owed& owed, Row key);
  void flush();

  const Workplace& place_;
  Catalog& catalog_;
  std::vector<Group> groups_;
  std::map<LinkId, Audience> writers_;
  ChangeIndex sent_;

  size_t memory_ = 0;
  TableId table_;
  std::vector<Audience> receivers_;
  std::optional<Membership> membership_;
  Members held_;
  Members belongs_;
  std::vector<Audience> concerned_;
};

}  // namespace packmule
