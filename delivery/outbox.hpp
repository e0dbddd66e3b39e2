// The batches that this site has made. Links that are owed the same changes share one body.
#pragma once

#include <vector>

#include "delivery/link.hpp"
#include "delivery/stream.hpp"
#include "store/tape.hpp"

namespace packmule {

using BodyId = Id<struct BodyKind>;

struct MadeBatch {
  BatchHeader header;
  BodyId body;
  Time made;
  std::optional<Time> confirmed;
  bool is_disowned = false;  ///< The database went back to before it was made.
  Token confirmed_in;        ///< The parent's scan that its receipt came from.

  static auto fields(auto& self) {
    return std::tie(self.header, self.body, self.made, self.confirmed, self.is_disowned, self.confirmed_in);
  }
};

using MadeBatches = Shelf<ShelfName::made_batches, MadeBatch>;

/// Those that are kept, of any epoch.
std::vector<MadeBatch> made_after(const StoreReader& store, LinkId link, BatchNumber batch);
Tape tape_of(BodyId body);

/// A body that a scan is writing.
struct StagedBody {
  BodyId id;
  uint64_t size = 0;
};

/// Takes the bodies of one scan into the store, in bounded steps. They count for nothing until a batch names
/// them, and the next scan clears away what a killed one left.
class Staging {
 public:
  explicit Staging(Store& store);

  void append(StagedBody& body, std::string bytes);
  /// Stages the rest in the transaction that will publish it all.
  void finish(StoreWriter& store);
  /// Makes all that has been appended readable.
  void flush();

 private:
  struct Part {
    StagedBody place;
    std::string bytes;
  };

  Store& store_;
  BodyId first_;
  BodyId next_;
  bool cleared_ = false;
  std::vector<Part> parts_;
  size_t held_ = 0;
};

/// Makes a staged body the link's next batch. `header` has its token, its base and whether it is alone.
void add_batch(StoreWriter& store, LinkId link, Stream& stream, const StagedBody& body, BatchHeader header,
               Time now);
void erase_batch(StoreWriter& store, LinkId link, const MadeBatch& batch);

/// Erases the batches that are confirmed, that nothing can cross any more, and that are older than `keep`.
void free_batches(StoreWriter& store, LinkId link, Stream& stream, Duration keep, Time now);

}  // namespace packmule
