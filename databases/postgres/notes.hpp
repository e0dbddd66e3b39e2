// An apply says in the write-ahead log itself whose writes come next, and which rows its peer named. Any role
// may write such a note, so ours start with a secret from our own table.
#pragma once

#include "databases/database.hpp"
#include "databases/postgres/connection.hpp"

namespace packmule::postgres {

constexpr Bytes note_prefix = "packmule";

enum class NoteKind : uint8_t { origin, entry, last = entry };

/// Writes notes in a transaction, many to a message.
class NoteWriter {
 public:
  NoteWriter(Connection& connection, Token secret) : connection_(connection), secret_(secret) {}

  /// Only the key of its row is kept, unless it was `present`.
  void add(const LogEntry& entry);
  /// The next writes to this table are from here. Any to another are the site's own.
  void announce(const Table& table, Origin origin);
  void flush();

  bool has_entries() const { return has_entries_; }
  /// Whether a scan would find anything to send.
  bool needs_scan() const { return has_entries_ || is_relayed_; }

 private:
  Connection& connection_;
  Token secret_;
  std::string notes_;
  std::pair<TableId, LinkId> announced_;
  bool has_entries_ = false;
  bool is_relayed_ = false;
};

struct NoteVisitor {
  std::function<void(TableId, LinkId)> origin;
  std::function<void(TableId, Before, Arrival, const std::vector<ColumnId>&, Row)> entry;
};

/// Passes over a message that is not ours.
void read_notes(Bytes content, Token secret, const NoteVisitor& visitor);

}  // namespace packmule::postgres
