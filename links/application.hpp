#pragma once

#include "apply/applier.hpp"
#include "apply/whole_table.hpp"
#include "links/apply_batches.hpp"
#include "links/read_ahead.hpp"
#include "links/sent.hpp"

namespace packmule {

/// One transaction's worth of a peer's batches: what both ends do with them.
class Application {
 public:
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  virtual ~Application() = default;

  Attempt run(Ending ending);

 protected:
  Application(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
              const Offenders& left_out);

  virtual const Mappings& mappings() const = 0;
  virtual const Table& table(TableId id) const = 0;
  virtual void read_sent(ChangeIndex& index) = 0;
  /// Any chunk that only one end may be sent. Returns false to leave it to `take_rows`.
  virtual bool take_own_kind(BodyReader& body, const BatchHeader& batch) = 0;
  virtual void begin_batch(const BatchHeader& batch) { from_ = {batch.base}; }
  /// Sees a chunk of changes as it came.
  virtual void look_over(const Table&, const ChangeChunk&) {}
  virtual void apply(const Table& ours, Changes& changes);
  /// The last work of a transaction that has no offenders so far.
  virtual void conclude() = 0;

  const Table& table_of_chunk(const BodyReader& body) const;
  /// The changes that follow, up to `whole_ends`, are all the peer's rows that pass `covers`.
  void begin_whole(const Table& ours, Gap gap, std::function<bool(Row)> covers = {});

  const Workplace& place_;
  const Link& link_;
  std::span<const BatchHeader> batches_;
  StoreReader store_;
  std::unique_ptr<Transaction> transaction_;
  Catalog catalog_;  // As of that.
  BatchId applied_;
  TableOf table_of_;
  Past past_;
  Attempt attempt_;
  Bench bench_;
  std::unique_ptr<Applier> applier_;
  Provenance from_;
  std::map<TableId, int64_t> key_floors_;  // For each table with key blocks that may have got a higher key.

 private:
  void write(const BatchHeader& batch);
  void take_rows(BodyReader& body);

  ChunkDecoder decoder_;
  ReadAhead read_ahead_;
  std::optional<WholeTable> whole_;
  uint64_t bytes_done_ = 0;
  uint64_t bytes_in_all_ = 0;
};

Attempt apply_at_parent(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
                        const Offenders& left_out, Ending ending);
Attempt apply_at_child(const Workplace& place, const Link& link, std::span<const BatchHeader> batches,
                       const Offenders& left_out, Ending ending);

}  // namespace packmule
