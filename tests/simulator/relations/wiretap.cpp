#include "tests/simulator/relations/wiretap.hpp"

#include "delivery/opening.hpp"
#include "messages/message.hpp"

namespace packmule::test::related {
namespace {

void disclose(const ChangeChunk& chunk, const Table& table, Disclosure& disclosure) {
  for (const ColumnId id : chunk.column_ids)
    expect(table.find(id).has_value(), "a message has a column that was not defined, of " + table.name);
  for (size_t i = 0; i < chunk.changes.size(); ++i) {
    const Change change = chunk.changes[i];
    const bool is_key =
        takes_row_away(change.action) && std::ranges::none_of(change.after.subspan(1), &Value::present);
    (is_key ? disclosure.keys : disclosure.rows)
        .insert({table.name, static_cast<int>(change.after[0].as_integer())});
    if (change.action == Action::removal) ++disclosure.removals;
  }
}

}  // namespace

void Wiretap::hear(Member& child, Bytes message) {
  ByteReader in(message);
  const Envelope envelope = read_envelope(in);
  if (envelope.way != Way::down) return;
  const Opened opened = Opener().open(child.parent->site->link_named(child.name), envelope, message);
  for (const Piece& piece : from_bytes<Message>(opened.plain).pieces) {
    if (piece.batch.id.number <= last_read_) continue;
    Body& body = bodies_[piece.batch.id.number];
    body.bytes.resize(piece.batch.size);
    body.is_heard.resize(piece.batch.size);
    body.bytes.replace(piece.offset, piece.bytes.size(), piece.bytes);
    std::fill_n(body.is_heard.begin() + static_cast<ptrdiff_t>(piece.offset), piece.bytes.size(), true);
  }
}

std::optional<Disclosure> Wiretap::next() {
  const auto body = bodies_.find(last_read_.next());
  if (body == bodies_.end() || std::ranges::count(body->second.is_heard, false) > 0) return std::nullopt;
  Disclosure disclosure{last_read_ = body->first};
  for (ByteReader in(body->second.bytes); !in.rest().empty();) {
    const auto header = in.take<ChunkHeader>();
    const std::string stored(in.raw(header.stored_size));
    if (header.kind == ChunkKind::definition) {
      tables_[header.table] = decoder_.decode_definition(header, stored).table;
      const Table& table = tables_[header.table];
      for (const Column& column : table.columns) disclosure.columns[table.name].insert(column.name);
    } else if (header.kind == ChunkKind::changes) {
      ChangeChunk chunk;
      decoder_.decode(header, stored, chunk);
      disclose(chunk, tables_.at(header.table), disclosure);
    }
  }
  bodies_.erase(body);
  return disclosure;
}

}  // namespace packmule::test::related
