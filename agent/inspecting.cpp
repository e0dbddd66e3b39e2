#include "agent/inspecting.hpp"

#include "links/records.hpp"
#include "messages/message.hpp"

namespace packmule {
namespace {

class PieceReader {
 public:
  PieceReader(Site& site, const Link& link, const ChangeVisitor& visitor) : visitor_(visitor) {
    const auto lock = site.lock_work();
    Catalog catalog(site.store().read(), site.database());
    mappings_ =
        link.leads_to_child()
            ? mappings_of(catalog.widest_shares(granted_since(site.store().read(), link.id, {})))
            : mappings_of(provided_tables(*site.database().snapshot(last_scan(site.store()))), catalog, {});
    for (const auto& [id, mapping] : mappings_) tables_[id] = *catalog.find(mapping.table);
  }

  bool read(const Piece& piece) {
    if (piece.offset != 0) return false;
    const bool is_whole = piece.bytes.size() == piece.batch.size;
    bool all_known = true;
    for (ByteReader in(piece.bytes); !in.rest().empty();) {
      if (!is_whole && in.rest().size() < ChunkHeader::longest) break;
      const auto header = in.take<ChunkHeader>();
      if (header.stored_size > in.rest().size()) break;
      all_known = read(piece.batch.id.number, header, std::string(in.raw(header.stored_size))) && all_known;
    }
    return is_whole && all_known;
  }

 private:
  bool read(BatchNumber batch, const ChunkHeader& header, std::string stored) {
    if (header.kind == ChunkKind::definition) {
      const auto definition = decoder_.decode_definition(header, std::move(stored));
      mappings_[header.table] = mapping_of(bind_table(definition.table, definition.table), definition.table);
      visitor_.definition(batch, tables_[header.table] = definition.table);
      return true;
    }
    if (header.kind != ChunkKind::changes) return true;
    if (!tables_.contains(header.table)) return false;
    const Table& table = tables_[header.table];
    decoder_.decode(header, std::move(stored), chunk_);
    widen(chunk_, mappings_[header.table], table);
    for (size_t i = 0; i < chunk_.changes.size(); ++i) visitor_.change(batch, table, chunk_.changes[i]);
    return true;
  }

  const ChangeVisitor& visitor_;
  Mappings mappings_;
  std::map<TableId, Table> tables_;
  ChunkDecoder decoder_;
  ChangeChunk chunk_;
};

}  // namespace

bool read_changes(Site& site, const Opened& opened, const ChangeVisitor& visitor) {
  PieceReader reader(site, opened.link, visitor);
  bool all_read = true;
  for (const Piece& piece : from_bytes<Message>(opened.plain).pieces)
    all_read = reader.read(piece) && all_read;
  return all_read;
}

}  // namespace packmule
