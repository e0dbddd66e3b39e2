#pragma once

#include <set>

#include "apply/applier.hpp"
#include "apply/authority.hpp"
#include "apply/ruling.hpp"
#include "model/site_numbers.hpp"

namespace packmule {

/// A row that a peer has brought back, as it stood after one of our scans that is lost.
struct Doubt {
  uint64_t row = 0;
  Token scan;  ///< If that is known.
  bool has_sums = true;
  uint64_t image = 0;  ///< Its fingerprint, unless the peer had changed it too.

  static Doubt on(const Table& table, Row row, Token scan = {});
  static auto fields(auto& self) { return std::tie(self.row, self.scan, self.has_sums, self.image); }
};

/// What a parent knows as it goes through a child's findings, and what comes of them.
struct Inquest {
  explicit Inquest(const std::filesystem::path& spill_folder) : lost(spill_folder), news(spill_folder) {}

  /// Whether a change that the child sends again may have had its effect here already.
  bool suspects(LinkId link, const Table& table, const Rules& rules, Change change, const Provenance& from);

  std::span<const Doubt> doubts_on(const Table& table, Row row) const;

  Aim aim{};
  BatchNumber survey;
  SiteNumbers numbers;                  ///< Ours.
  bool is_blind = false;                ///< Our batches do not tell all that the child has missed.
  bool went_back = false;               ///< Our database may have lost what the child's has.
  bool knows_base = true;               ///< It is known which of our batches the child's database has seen.
  bool knows_lost = true;               ///< `lost` is complete.
  bool has_other_history = false;       ///< What the child has of ours may not build on all that we have.
  ChangeIndex lost;                     ///< The child's changes that we have, and its database has lost.
  ChangeIndex news;                     ///< Our changes that the child has, and our database has lost.
  std::set<TableId> provided;           ///< By our own parent.
  std::map<Token, BatchNumber> sights;  ///< The child's last batch that each lost scan had seen.
  bool has_moved_on = false;            ///< As in `Findings`.
  std::vector<Doubt> doubted;           ///< By other links, in the order of their rows.

  std::vector<Doubt> brought_back;
  uint64_t differing = 0;
};

bool has_sums(const Rules& rules);

/// Whether the row shows that a change of unknown fate has nothing to add.
bool is_evident(Change change, Row current, const Rules& rules);

/// Rules on the rows of one table.
class Weighing {
 public:
  Weighing(const Bench& bench, const Share& share, Authority& authority, Tenure& tenure,
           const Provenance& from)
      : bench_(bench),
        share_(share),
        table_(*share.table),
        authority_(authority),
        tenure_(tenure),
        from_(from),
        inquest_(*from.inquest) {}

  /// Returns which of some offered rows are taken. `seen` starts as a copy of `current`, and ends as what the
  /// child has changed each of those from.
  std::vector<size_t> weigh(const Changes& offered, size_t first, const Rows& current, Rows& seen);

 private:
  Evidence evidence_on(Change offered, Row current, size_t index);
  void find_parents_news(Row key, Evidence& row);
  News childs_news(Row key, bool is_at_child);
  bool may_have_been_deleted(Row key);
  bool rewind(std::span<Value> row, std::vector<bool>& is_overwritten, Arena& keeper);
  bool merge_three_ways(Change offered, Row current, std::span<Value> seen, Arena& keeper);
  bool alters_sums(Change offered, Row current) const;
  bool undoes_replay(Change offered);
  bool has_older_news(Row key, Row current);
  void note_brought_back(Change offered, Row current);
  void carry_out(Ruling ruling, Change offered, Row current);

  const Bench& bench_;
  const Share& share_;
  const Table& table_;
  Authority& authority_;
  Tenure& tenure_;
  const Provenance& from_;
  Inquest& inquest_;
};

}  // namespace packmule
