// A site that went back gets a lost sum from whichever peer answers first, and that sum may hold another
// child's increment, which that child is about to send again. So those rows are doubted, and every other
// child must answer a new epoch, in which those of its increments that the sum may hold are logged instead of
// added.
#pragma once

#include "apply/inquest.hpp"
#include "store/store.hpp"

namespace packmule {

std::vector<LinkId> doubted_links(Ledger& ledger);
/// In order. Empty unless the link is doubted.
std::vector<Doubt> doubted_rows(Ledger& ledger, LinkId link);

/// Once a transaction has applied what `link` had to bring back. A doubted link answers for the same restore
/// as the links before it did, so they need not answer again, unless it `shows_another`.
void update_doubts(Transaction& transaction, const StoreReader& store, LinkId link,
                   std::vector<Doubt> brought_back, bool shows_another);

}  // namespace packmule
