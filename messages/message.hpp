// What a message says once it is opened. Each direction of a link is a stream of batches, and a message
// carries any range of that stream: part of a large batch, or many small ones. Since the range and not the
// message is what gets confirmed, what was lost can be cut again for a carrier with another size limit.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "messages/epoch.hpp"
#include "model/bytes.hpp"
#include "model/ids.hpp"
#include "model/world.hpp"

namespace packmule {

/// A byte of the stream. The end of one batch is written as the start of the next.
struct Place {
  BatchNumber batch;
  uint64_t offset = 0;

  static Place after(BatchNumber batch) { return {batch.next(), 0}; }
  static Place never() { return {{std::numeric_limits<uint64_t>::max()}, 0}; }
  auto operator<=>(const Place&) const = default;
  static auto fields(auto& self) { return std::tie(self.batch, self.offset); }
};

/// From one place up to, but not including, another.
struct Span {
  Place from;
  Place to;

  bool operator==(const Span&) const = default;
  static auto fields(auto& self) { return std::tie(self.from, self.to); }
};

/// Keeps a list of spans in order, with none empty and none touching. No span in it may start after this one.
inline void add_span(std::vector<Span>& spans, Span span) {
  if (span.from >= span.to) return;
  if (spans.empty() || spans.back().to < span.from) return spans.push_back(span);
  spans.back().to = std::max(spans.back().to, span.to);
}

/// A batch that has one is applied by itself, with a scan before it and one after.
enum class Errand : uint8_t { none, survey, findings, script, last = script };

struct BatchHeader {
  BatchId id;
  Token previous;
  /// Going up, the parent's last batch that the child had applied before it wrote any of this.
  /// Going down, the child's last batch that the parent had applied in the snapshot that this was read from.
  BatchNumber base;
  uint64_t size = 0;
  uint32_t origin = 0;  ///< The number of the site that wrote it, where one site wrote it all; else 0.
  uint32_t schema_version = 1;
  bool alone = false;      ///< It is meant to be applied in a transaction of its own.
  bool redefines = false;  ///< It changes tables, so no earlier batch may share its transaction.
  Errand errand{};

  Place place_at(uint64_t offset) const {
    return offset < size ? Place{id.number, offset} : Place::after(id.number);
  }
  bool operator==(const BatchHeader&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.id, self.previous, self.base, self.size, self.origin, self.schema_version,
                    self.alone, self.redefines, self.errand);
  }
};

/// Some bytes of a batch's body. They are borrowed.
struct Piece {
  BatchHeader batch;
  uint64_t offset = 0;
  Bytes bytes;

  static auto fields(auto& self) { return std::tie(self.batch, self.offset, self.bytes); }
};

/// How things stand at the sender. Every message has one.
struct Receipt {
  BatchId applied;            ///< As of the sender's last scan.
  BatchId made;               ///< The last batch that the sender had made by then.
  BatchNumber confirmed;      ///< How many of its batches the sender knows to be applied.
  MessageNumber seen;         ///< The highest that has reached the sender.
  std::vector<Span> missing;  ///< What the sender lacks, in order. The list may be cut short.
  std::string trouble;        ///< Why the link is held at the sender, if it is.
  uint64_t features = 0;      ///< A bit for each addition to the format that the sender can read.
  /// From a child whose link is broken. It asks for an epoch above this one.
  std::optional<uint32_t> spent_epoch;
  bool allows_sql = false;
  Token scan;  ///< A parent's last.

  static auto fields(auto& self) {
    return std::tie(self.applied, self.made, self.confirmed, self.seen, self.missing, self.trouble,
                    self.features, self.spent_epoch, self.allows_sql, self.scan);
  }
};

enum class Purpose : uint8_t {
  plain,
  probe,    ///< Asks for a receipt, although it carries no data.
  refusal,  ///< Tells a site that another one joined with its ticket first.
  last = refusal
};

struct Message {
  Purpose purpose{};
  uint64_t date = 0;  ///< In milliseconds since 1970.
  Epoch epoch;
  BatchId voice;  ///< A child's last answer to an epoch.
  Receipt receipt;
  std::vector<Piece> pieces;

  static auto fields(auto& self) {
    return std::tie(self.purpose, self.date, self.epoch, self.voice, self.receipt, self.pieces);
  }
};

}  // namespace packmule
