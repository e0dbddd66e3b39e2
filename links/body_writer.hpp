#pragma once

#include <future>

#include "delivery/outbox.hpp"
#include "links/mapping.hpp"
#include "publications/members.hpp"
#include "publications/routing.hpp"

namespace packmule {

/// What all the bodies of one scan are written with.
struct Press {
  explicit Press(Store& store) : staging(store) {}

  Staging staging;
  ChunkEncoder encoder;
  /// A second thread encodes one full chunk at a time, while the first fills the next.
  ChunkEncoder second_encoder;
  std::shared_future<std::string> second_thread;
};

/// Writes the bodies of a link's batches, a table at a time.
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
  /// Adds a chunk of a kind that holds no rows.
  void mark(ChunkKind kind, TableId table = {}, std::string record = {});
  /// Adds a whole chunk of another body.
  void copy(std::string chunk);
  /// Between these two come inserts of all the rows of the table that was started.
  void begin_whole(Gap gap) { mark(ChunkKind::whole_begins, chunk_.table, to_bytes(gap)); }
  void end_whole(Gap gap) { mark(ChunkKind::whole_ends, chunk_.table, to_bytes(gap)); }
  /// Ends the body, if anything was written to it.
  void cut();

  size_t memory() const { return chunk_.changes.memory(); }
  /// Those that have been ended.
  const std::vector<StagedBody>& bodies() const { return bodies_; }

 private:
  Changes take_changes();
  void encode_aside();
  void stage_what_was_encoded();

  Press* press_;
  Way way_;
  std::vector<ColumnIndex> columns_;
  std::vector<bool> with_old_value_;
  ChangeChunk chunk_;
  std::shared_future<std::string> encoded_;  // The chunk before that one.
  StagedBody body_;
  std::vector<StagedBody> bodies_;
};

}  // namespace packmule
