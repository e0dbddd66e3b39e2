// To settle a row, each end must know what it sent of that row which the other may not have seen. No index of
// that is kept, since the batches themselves are, until nothing can cross them. They are read again when a
// peer's change needs it, so sending costs nothing extra, however many links share a body.
#pragma once

#include "apply/past.hpp"
#include "links/mapping.hpp"

namespace packmule {

enum class Detail { keys, whole_changes };

/// Adds the changes of a link's batches after `base`, to the tables that `mappings` has.
void index_sent(const StoreReader& store, LinkId link, BatchNumber base, const Mappings& mappings,
                const std::function<const Table&(TableId)>& table_of, Detail detail, ChangeIndex& index);

}  // namespace packmule
