#pragma once

#include <set>

#include "apply/applier.hpp"
#include "apply/authority.hpp"
#include "apply/ruling.hpp"

namespace packmule {

/// What a parent knows as it goes through a child's findings, and what comes of them.
struct Inquest {
  explicit Inquest(const std::filesystem::path& spill_folder)
      : lost(spill_folder), news(spill_folder), relayed(spill_folder) {}

  /// Whether a change that the child sends again may have had its effect here already.
  bool suspects(LinkId link, const Table& table, const Rules& rules, Change change, Warrant warrant);

  /// Whether another link has deleted the row. If it had also made it, no batch of ours may tell of either.
  bool was_erased_elsewhere(LinkId link, const Table& table, Row key);

  Aim aim{};
  BatchNumber survey;
  bool is_blind = false;     ///< Our batches do not tell all that the child has missed.
  bool went_back = false;    ///< Our database may have lost what the child's has.
  bool knows_base = true;    ///< It is known which of our batches the child's database has seen.
  bool knows_lost = true;    ///< `lost` is complete.
  bool is_unproven = false;  ///< Only numbers say that the child's database has all that we applied of it.
  ChangeIndex lost;          ///< The child's changes that we have, and its database has lost.
  ChangeIndex news;          ///< Our changes that the child has, and our database has lost.
  ChangeIndex relayed;       ///< What we have applied from other links, once `read_relayed` has been called.
  std::function<void(ChangeIndex&)> read_relayed;
  std::set<TableId> provided;     ///< By our own parent.
  std::vector<uint64_t> doubted;  ///< Rows whose sums another link has brought back, in order.

  std::vector<uint64_t> brought_back;  ///< The same, by this link.
  uint64_t differing = 0;
};

/// How `Inquest` names a row.
uint64_t row_name(const Table& table, Row row);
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

  /// Returns which of some offered rows are taken.
  std::vector<size_t> weigh(const Changes& offered, size_t first, const Rows& current);

 private:
  Evidence evidence_on(Change offered, Row current, size_t index);
  void find_parents_news(Row key, Evidence& row);
  News childs_news(Row key, bool is_at_child);
  bool alters_sums(Change offered, Row current) const;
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
