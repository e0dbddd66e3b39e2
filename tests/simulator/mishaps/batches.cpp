#include "tests/simulator/mishaps/batches.hpp"

#include <fmt/format.h>

#include "delivery/inbox.hpp"
#include "delivery/outbox.hpp"
#include "delivery/strays.hpp"
#include "messages/chunk.hpp"

namespace packmule::test::mishaps {
namespace {

void each_chunk(Bytes body, const std::function<void(const ChunkHeader&, const Changes&)>& visit) {
  static ChunkDecoder decoder;
  for (ByteReader in(body); !in.rest().empty();) {
    const auto header = in.take<ChunkHeader>();
    std::string stored(in.raw(header.stored_size));
    ChangeChunk chunk;
    if (header.kind == ChunkKind::changes) decoder.decode(header, std::move(stored), chunk);
    visit(header, chunk.changes);
  }
}

Writes writes_in_change(Change change) {
  if (change.action == Action::erase) return {{change.after[0].as_integer(), Write::deletion}};
  Writes writes = writes_in(change.after);
  if (change.before.empty()) return writes;
  std::vector<Value> before(change.before.begin(), change.before.end());
  before[0] = change.after[0];
  for (const Write& old : writes_in(before)) writes.erase(old);
  return writes;
}

}  // namespace

std::set<RowKey> rows_in_batch(Bytes body) {
  std::set<RowKey> rows;
  each_chunk(body, [&](const ChunkHeader&, const Changes& changes) {
    for (size_t i = 0; i < changes.size(); ++i) rows.insert(changes[i].after[0].as_integer());
  });
  return rows;
}

Writes writes_in_batch(Bytes body) {
  Writes writes;
  bool only_names_rows = false;
  each_chunk(body, [&](const ChunkHeader& header, const Changes& changes) {
    if (header.kind != ChunkKind::changes) only_names_rows = header.kind == ChunkKind::news;
    for (size_t i = 0; i < changes.size() && !only_names_rows; ++i)
      writes.merge(writes_in_change(changes[i]));
  });
  return writes;
}

void trace_batch(Bytes body) {
  each_chunk(body, [](const ChunkHeader& header, const Changes& changes) {
    if (header.kind != ChunkKind::changes)
      trace(fmt::format("    chunk of kind {}, table {}", static_cast<int>(header.kind), header.table.value));
    for (size_t i = 0; i < changes.size(); ++i) {
      trace(fmt::format("    action {}: [{}] was [{}]", static_cast<int>(changes[i].action),
                        shown(changes[i].after), shown(changes[i].before)));
    }
  });
}

Writes queued_at(Member& at) {
  Writes writes;
  const auto store = at.site->store().read();
  const auto read = [&](const Tape& tape, const BatchHeader& header) {
    std::string body;
    tape.read(store, 0, header.size, body);
    writes.merge(writes_in_batch(body));
  };
  for (const Link& link : all_links(store)) {
    const Stream stream = stream_of(store, link.id);
    for (const MadeBatch& batch :
         made_after(store, link.id, link.leads_to_child() ? stream.confirmed : BatchNumber()))
      read(tape_of(batch.body), batch.header);
    for (const BatchHeader& header : whole_batches(store, link.id, stream.applied.number))
      read(tape_of(link.id, header.id.number), header);
    for (const ArrivingBatch& stray : Strays::all(store, link.id)) {
      if (stray.is_whole()) read(tape_of_stray(link.id, stray.header.id), stray.header);
    }
  }
  return writes;
}

}  // namespace packmule::test::mishaps
