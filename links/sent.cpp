#include "links/sent.hpp"

#include "delivery/outbox.hpp"
#include "links/body_reader.hpp"

namespace packmule {

void index_sent(const StoreReader& store, LinkId link, BatchNumber base, const Mappings& mappings,
                const std::function<const Table&(TableId)>& table_of, Detail detail, ChangeIndex& index) {
  const Stream stream = stream_of(store, link);
  if (base >= stream.made.number) return;
  ChunkDecoder decoder;
  ChangeChunk chunk;
  // No honest batch has a base that is freed, and a dishonest one must gain nothing by it.
  for (BatchNumber number = std::max(base, stream.freed).next(); number <= stream.made.number;
       number = number.next()) {
    const MadeBatch batch = MadeBatches::get(store, link, number).value();
    bool is_in_whole = false;
    for (BodyReader body(store, tape_of(batch.body), batch.header.size, decoder); body.next();) {
      const auto mapping = mappings.find(body.header().table);
      const ChunkKind kind = body.header().kind;
      if (mapping == mappings.end()) continue;
      const Table& table = table_of(mapping->second.table);
      if (kind == ChunkKind::whole_begins || kind == ChunkKind::withdrawal)
        index.add_whole(link, table, number);
      is_in_whole = kind == ChunkKind::whole_begins || (is_in_whole && kind == ChunkKind::changes);
      if (kind != ChunkKind::changes || is_in_whole) continue;
      body.read(chunk);
      if (detail == Detail::whole_changes) widen(chunk, mapping->second, table);
      for (size_t i = 0; i < chunk.changes.size(); ++i) {
        const Change change = chunk.changes[i];
        index.add(link, table, number,
                  detail == Detail::keys ? Change{change.action, table.key(change.after)} : change);
      }
    }
  }
}

}  // namespace packmule
