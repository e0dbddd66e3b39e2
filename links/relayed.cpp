#include "links/relayed.hpp"

#include "delivery/inbox.hpp"
#include "delivery/link.hpp"
#include "links/records.hpp"
#include "links/sent.hpp"

namespace packmule {

void index_relayed(const StoreReader& store, Ledger& ledger, Catalog& catalog, LinkId link,
                   ChangeIndex& index) {
  const TableOf table_of = [&](TableId id) -> const Table& { return *catalog.find(id); };
  ChunkDecoder decoder;
  for (const Link& other : Links::all(store)) {
    if (other.id == link && !other.leads_to_child()) continue;
    const Mappings mappings = other.leads_to_child() ? mappings_of(catalog.shares(granted(store, other.id)))
                                                     : mappings_of(provided_tables(ledger), catalog, {});
    const BatchNumber applied = applied_batch(ledger, other.id).number;
    BodyIndexer indexer(link, mappings, table_of, Detail::keys, index);
    ArrivingBatches::each_from(store, other.id, BatchNumber(), [&](const ArrivingBatch& batch) {
      const BatchNumber number = batch.header.id.number;
      if (number > applied || !batch.is_whole()) return number < applied;
      for (BodyReader body(store, tape_of(other.id, number), batch.header.size, decoder); body.next();)
        indexer.add(body, number);
      return true;
    });
  }
}

}  // namespace packmule
