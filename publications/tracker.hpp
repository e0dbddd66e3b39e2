// Finds the rows that change hands in a scan, where that depends on other rows. Each row in the log is tested
// afresh and compared with the index. If it has changed hands, or changed what joins read, its followers are
// tested too, and so on. A change to a table that a subquery reads has every row tested.
#pragma once

#include <set>

#include "publications/member_index.hpp"
#include "publications/membership.hpp"
#include "publications/netting.hpp"

namespace packmule {

class Tracker {
 public:
  /// The audiences of `held` and `belongs` are places in `stakes`.
  struct Verdict {
    Members held;
    Members belongs;
  };

  /// For the related claims among these.
  Tracker(Catalog& catalog, Store& store, IndexJournal& journal, const std::set<const Shares*>& all_shares);

  bool is_idle() const { return tracked_.empty(); }
  /// In order.
  const std::vector<Stake>& stakes(TableId table) const;

  /// Before any row: these tables have changed, and these in ways that the log does not tell.
  void plan(Snapshot& snapshot, const std::set<TableId>& touched, const std::map<TableId, Gap>& gaps,
            Netting& log);
  /// The verdict lasts until the next call, and is null for a table with no stakes.
  const Verdict* take(const NetRows& net);
  /// Then the rows that are not in the log, and that may have changed hands.
  void each_other(View& view, const std::function<void(const Table&, const Rows&, const Verdict&)>& visit);

  /// Indexes afresh each table that has a gap, or a stake that `earlier` lacks.
  void index_what_is_new(View& view, const Tracker& earlier, const std::map<TableId, Gap>& gaps);

 private:
  struct Tracked {
    const Table* table = nullptr;
    std::map<Stake, Claim> claims;
    std::vector<Stake> stakes;
    std::optional<Membership> membership;
    std::set<std::pair<const Selection*, const Lead*>> followers;
    bool is_swept = false;
    bool has_gap = false;
  };

  Membership& membership(Tracked& tracked);
  void sweep_followers(const Tracked& tracked);
  /// Fills in `held`, notes in the journal what differs from `belongs`, and returns those rows.
  std::vector<bool> compare(Tracked& tracked, const std::function<Row(size_t)>& key_of, const Rows* was,
                            size_t count);
  void remember(const Tracked& tracked, const Rows& rows);
  void suspect_followers(const Tracked& tracked, const Rows& rows);
  bool is_settled(Bytes key);
  void join_rounds(size_t rounds);
  void judge(Tracked& tracked, const Rows& rows,
             const std::function<void(const Table&, const Rows&, const Verdict&)>& visit);

  Catalog& catalog_;
  Store& store_;
  IndexJournal& journal_;
  std::map<TableId, Tracked> tracked_;
  Netting* log_ = nullptr;
  Verdict verdict_;
  TestedRows tested_;
  std::unique_ptr<Sorter> suspects_;
  std::vector<std::unique_ptr<Sorter>> moved_;  // Of earlier rounds. The last is still being filled.
};

}  // namespace packmule
