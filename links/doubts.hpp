// A site that went back gets a lost sum from whichever peer answers first, and that sum may hold another
// child's increment, which that child is about to send again. So those rows are doubted, and every other
// child must answer a new epoch, in which its increments to them are logged instead of added.
#pragma once

#include "databases/database.hpp"
#include "store/store.hpp"

namespace packmule {

std::vector<LinkId> doubted_links(Ledger& ledger);
/// In order. Empty unless the link is doubted.
std::vector<uint64_t> doubted_rows(Ledger& ledger, LinkId link);

/// Once a transaction has applied what `link` had to bring back.
void update_doubts(Transaction& transaction, const StoreReader& store, LinkId link,
                   std::vector<uint64_t> brought_back);

}  // namespace packmule
