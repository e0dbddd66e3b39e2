#include "databases/postgres/notes.hpp"

#include <utility>

#include "model/packing.hpp"

namespace packmule::postgres {

void NoteWriter::add(const LogEntry& entry) {
  ByteWriter out(notes_);
  out.put(NoteKind::entry);
  out.put(entry.table->id);
  out.put(entry.before);
  out.put(entry.arrival);
  // Columns may come and go before it is read, so an image names its own.
  const bool has_image = entry.before == Before::present;
  std::vector<ColumnId> ids;
  for (size_t i = 0; has_image && i < entry.row.size(); ++i) ids.push_back(entry.table->columns[i].id);
  out.put(ids);
  out.put(packed(has_image ? entry.row : entry.table->key(entry.row)));
  has_entries_ = true;
}

void NoteWriter::announce(const Table& table, Origin origin) {
  is_relayed_ = is_relayed_ || origin.is_relayed;
  if (const std::pair now(table.id, origin.link); std::exchange(announced_, now) != now) {
    ByteWriter out(notes_);
    out.put(NoteKind::origin);
    out.put(table.id);
    out.put(origin.link);
  }
  flush();
}

void NoteWriter::flush() {
  if (notes_.empty()) return;
  connection_.send("SELECT pg_logical_emit_message(true, $1::text, $2::bytea)",
                   {note_prefix, Parameter::binary(to_bytes(secret_) + std::exchange(notes_, {}))});
}

void read_notes(Bytes content, Token secret, const NoteVisitor& visitor) {
  const auto start = to_bytes(secret);
  if (!content.starts_with(start)) return;
  for (ByteReader in(content.substr(start.size())); !in.rest().empty();) {
    const auto kind = in.take<NoteKind>();
    const auto table = in.take<TableId>();
    if (kind == NoteKind::origin) {
      visitor.origin(table, in.take<LinkId>());
      continue;
    }
    const auto before = in.take<Before>();
    const auto arrival = in.take<Arrival>();
    const auto ids = in.take<std::vector<ColumnId>>();
    const auto row = unpack(in.take<Bytes>());
    if (!ids.empty() && ids.size() != row.size()) malformed("note in the server's log");
    visitor.entry(table, before, arrival, ids, row);
  }
}

}  // namespace packmule::postgres
