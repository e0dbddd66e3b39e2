#include "links/sent.hpp"

#include "delivery/outbox.hpp"

namespace packmule {

void BodyIndexer::add(BodyReader& body, BatchNumber batch, bool is_freed) {
  const auto mapping = mappings_.find(body.header().table);
  const ChunkKind kind = body.header().kind;
  if (mapping == mappings_.end()) return;
  const Table& table = table_of_(mapping->second.table);
  if (kind == ChunkKind::whole_begins || kind == ChunkKind::withdrawal) index_.add_whole(link_, table, batch);
  is_in_whole_ = kind == ChunkKind::whole_begins || (is_in_whole_ && kind == ChunkKind::changes);
  is_in_ranges_ = kind == ChunkKind::ranges || (is_in_ranges_ && kind == ChunkKind::changes);
  if (kind != ChunkKind::changes || is_in_whole_) return;
  body.read(chunk_);
  if (chunk_.key_width != table.key_width) return;
  if (detail_ == Detail::whole_changes) widen(chunk_, mapping->second, table);
  for (size_t i = 0; i < chunk_.changes.size(); ++i) {
    Change change = chunk_.changes[i];
    if (is_in_ranges_) change.action = Action::settled;  // It need not be new.
    if (is_freed && change.action == Action::removal) change.action = Action::erase;
    index_.add(link_, table, batch,
               detail_ == Detail::keys ? Change{change.action, table.key(change.after)} : change);
  }
}

void index_sent(const StoreReader& store, LinkId link, BatchNumber base, const Mappings& mappings,
                const TableOf& table_of, Detail detail, ChangeIndex& index, Lookback lookback) {
  const Stream stream = stream_of(store, link);
  if (lookback == Lookback::unfreed) base = std::max({base, stream.freed, stream.epoch.start().number});
  if (base >= stream.made.number) return;
  ChunkDecoder decoder;
  BodyIndexer indexer(link, mappings, table_of, detail, index);
  for (const MadeBatch& batch : made_after(store, link, base)) {
    const BatchNumber number = batch.header.id.number;
    if (batch.is_disowned || batch.header.errand != Errand::none) continue;
    for (BodyReader body(store, tape_of(batch.body), batch.header.size, decoder); body.next();)
      indexer.add(body, number, number <= stream.freed);
  }
}

}  // namespace packmule
