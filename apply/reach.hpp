// Where rows belong by other rows, a change cannot be judged by itself: a line may arrive before its invoice,
// and a row of a junction table would bring the child whatever it points to. So such changes are written, and
// are judged on the end state of the transaction. Those that fail are trespasses, and the batch is tried
// again without them.
#pragma once

#include <set>

#include "apply/applier.hpp"
#include "apply/authority.hpp"
#include "apply/references.hpp"

namespace packmule {

class Reach {
 public:
  using AuthorityOf = std::function<Authority&(const Share&)>;

  Reach(const Bench& bench, Catalog& catalog, const Shares& shares, Tenure& tenure, AuthorityOf authority_of);

  /// For a change that will be written. If it `is_on_trust`, its row must end up as the child's.
  void note(const Share& share, Row current, Row proposed, bool is_on_trust);
  /// Before the changes that were noted are written.
  void look_ahead(const Share& share);
  void judge();

  /// Before a foreign key's action changes this row.
  void note_cascade(const Table& table, Row row);
  /// Once all such actions have run.
  void judge_cascades(const References& references);

 private:
  struct Follower {
    const Selection* selection;
    const Lead* lead;

    auto operator<=>(const Follower&) const = default;
  };

  /// Rows that other rows may come to follow, each with the key of the change that would do it.
  struct Leaders {
    Follower follower;
    Rows rows;
    std::vector<std::string> bringers;
  };

  void add_reader(TableId reader, const Selection& selection, bool is_indirect);
  void suspect_followers(const Leaders& leaders, std::set<std::string>& seen, std::vector<Leaders>& further);
  /// The rows of a table that its subqueries give the child.
  void each_owned(const Share& share, const std::function<void(Row)>& visit);
  void remember_readers_of(TableId inner);
  bool has_gained(TableId reader);
  void judge_trusted();
  void judge_gains();
  void judge_subqueries();
  void refuse(const std::string& key) const;

  const Bench& bench_;
  Catalog& catalog_;
  const Shares& shares_;
  Tenure& tenure_;
  AuthorityOf authority_of_;
  std::map<TableId, std::set<Follower>> followers_;
  std::map<TableId, std::set<TableId>> readers_;  // For each table, those whose subqueries read it.

  Rows leading_;                            // Noted rows that other rows may now follow.
  std::set<TableId> read_tables_;           // That have been written.
  std::map<TableId, Sorter> owned_before_;  // Of each reader, before the first such write.
  Sorter trusted_;                          // By key: whether it is new.
  Sorter made_;
  Sorter gains_;  // By the key of a row that the child would gain: the key of the row that brings it.
  Sorter inner_writes_;
  std::map<TableId, Rows> cascaded_;  // The keys, in tables that subqueries read.
};

}  // namespace packmule
