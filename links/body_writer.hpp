#pragma once

#include "delivery/outbox.hpp"
#include "links/mapping.hpp"
#include "publications/routing.hpp"

namespace packmule {

/// What all the bodies of one scan are written with.
struct Press {
  explicit Press(Store& store) : staging(store) {}

  Staging staging;
  ChunkEncoder encoder;
};

/// Writes the body of one batch, a table at a time.
class BodyWriter {
 public:
  BodyWriter(Press& press, Way way) : press_(&press), way_(way) {}

  void define(const TableDefinition& definition);
  /// The changes that follow are to this table. Going up, all have their old values; going down, only columns
  /// whose rule is `add`.
  void start(Mapping mapping, size_t key_width, const Rules& rules = {});
  /// Keys come in order. Changes to one row come together, in order.
  void add(const Owed& owed, Row key);
  void flush();

  size_t memory() const { return chunk_.changes.memory(); }
  /// Has no id if nothing was written.
  const StagedBody& body() const { return body_; }

 private:
  Press* press_;
  Way way_;
  std::vector<ColumnIndex> columns_;
  std::vector<bool> with_old_value_;
  ChangeChunk chunk_;
  StagedBody body_;
};

}  // namespace packmule
