#pragma once

#include <set>

#include "apply/past.hpp"
#include "links/body_writer.hpp"
#include "links/scanned_log.hpp"
#include "links/workplace.hpp"
#include "publications/membership.hpp"

namespace packmule {

/// Turns one scan into batches for the children. Those that are owed the same changes form one audience, and
/// share a body. A child that wrote in this scan is an audience by itself.
class Downward {
 public:
  struct Group {
    const Shares* shares;
    LinkId writer;
    bool loading;
    Portion portion;
    BodyWriter body;
    std::vector<LinkId> links;
  };

  /// For the log's segments of this `group`, or with 0 for the whole of it.
  Downward(const Workplace& place, Catalog& catalog, Press& press, const std::vector<Link>& links,
           const ScannedLog& log, uint32_t group);

  void route(const NetRows& net);
  /// Writes the first loads and the tables that have gaps, and ends every body.
  void finish(Snapshot& snapshot);
  const std::vector<Group>& groups() const { return groups_; }

 private:
  /// Gets ready to write a table for the groups that are loading, or for the others.
  void start_table(const Table& table, bool loading);
  void route_row(const NetRows& net, size_t row);
  void load(const Table& table, Snapshot& snapshot, std::optional<Gap> gap);
  void cut();
  void add(Group& group, const Owed& owed, Row key);
  void flush();

  const Workplace& place_;
  Catalog& catalog_;
  const std::map<TableId, Gap>& gaps_;
  uint32_t segment_ = 0;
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
