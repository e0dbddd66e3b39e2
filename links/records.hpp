// What a site knows of its links that must commit together with the rows, and so lives in the database.
#pragma once

#include "databases/database.hpp"
#include "links/mapping.hpp"

namespace packmule {

/// The peer's last batch that has been applied. Committing this with the rows is what makes it exactly once.
BatchId applied_batch(View& view, LinkId link);
void record_applied(Transaction& transaction, LinkId link, BatchId batch);

/// The tables that the parent has provided.
Bindings provided_tables(Ledger& ledger);
void record_provided(Transaction& transaction, const Bindings& tables);

}  // namespace packmule
