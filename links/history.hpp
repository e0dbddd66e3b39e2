// What tells a site where its database stands, once that and the folder disagree. The folder lists the scans
// that it has published, and the database the last few that it has seen.
#pragma once

#include <set>

#include "databases/database.hpp"
#include "model/world.hpp"
#include "store/shelf.hpp"

namespace packmule {

/// In the transaction that publishes a scan.
void record_scan(StoreWriter& store, Token previous, Token token, Time now);

/// The latest listed scan that has one of these tokens. It takes those after it off the list, into `undone`.
/// If there is none, it takes them all.
std::optional<Token> go_back_to(StoreWriter& store, const std::vector<Token>& tokens,
                                std::set<Token>& undone);

/// Keeps each scan at which a backup younger than `keep` may stand.
void forget_scans(StoreWriter& store, Duration keep, Time now);

/// It commits with each token.
struct Trail {
  std::vector<Token> recent;
  BatchId last_made_up;  ///< For the parent.

  static Trail read(Ledger& ledger);
  /// With one more scan, as `Snapshot::commit` takes it.
  Records after(Token previous, Token token, std::optional<BatchNumber> made_up) const;

  static auto fields(auto& self) { return std::tie(self.recent, self.last_made_up); }
};

}  // namespace packmule
