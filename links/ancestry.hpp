// After a restore, each end tells which of its own batches its database still stands on. Any other that the
// peer has applied is lost, and the rows that it named are the peer's news.
#pragma once

#include "delivery/inbox.hpp"
#include "delivery/outbox.hpp"
#include "messages/survey.hpp"

namespace packmule {

/// What a restore at this site has done to a link. It is kept until the link is level again.
struct Mishap {
  bool has_hole = false;             ///< The database has changes that no batch tells of.
  std::optional<Ancestry> ancestry;  ///< As far as the kept batches do not tell it.
  std::optional<BatchId> unkept;     ///< The database made this batch, which the folder does not have.
  bool is_off_the_folder = false;    ///< So may it have made others.
  bool adopts = false;

  static auto fields(auto& self) {
    return std::tie(self.has_hole, self.ancestry, self.unkept, self.is_off_the_folder, self.adopts);
  }
};

using Mishaps = Shelf<ShelfName::mishaps, Mishap>;

inline Mishap mishap_of(const StoreReader& store, LinkId link) {
  return Mishaps::get(store, link).value_or(Mishap());
}

/// `also` is the token of a scan that is under way.
Ancestry own_ancestry(const StoreReader& store, LinkId link, Token also = {});

/// The same, for a peer whose database has this batch. If that is none of ours, no floor may cover it.
Ancestry ancestry_toward(const StoreReader& store, LinkId link, BatchId theirs, Token also);

/// Whether the folder has or last forgot this batch, and the database stands on it.
bool is_own_batch(const StoreReader& store, LinkId link, BatchId batch);

struct Divergence {
  std::optional<BatchId> common;  ///< Unknown if the kept batches do not reach back to it.
  std::vector<BatchHeader> lost;  ///< The oldest first.

  bool is_none() const { return common && lost.empty(); }
};

/// Compares the batches that we have applied, up to `applied`, with the peer's ancestry. The two ends' rows
/// were last level at `level_at`.
Divergence find_divergence(const StoreReader& store, LinkId link, BatchId level_at, BatchId applied,
                           const Ancestry& theirs);

}  // namespace packmule
