#pragma once

#include "messages/chunk.hpp"
#include "store/tape.hpp"

namespace packmule {

/// Reads the body of a batch, chunk by chunk.
class BodyReader {
 public:
  BodyReader(const StoreReader& store, Tape tape, uint64_t size, ChunkDecoder& decoder)
      : store_(store), tape_(std::move(tape)), size_(size), decoder_(decoder) {}

  /// Moves to the next chunk, if there is one. A chunk that is passed over costs nothing.
  bool next();
  const ChunkHeader& header() const { return header_; }
  void read(ChangeChunk& chunk) { decoder_.decode(header_, stored(), chunk); }
  Gap read_gap() { return decoder_.decode_gap(header_, stored()); }
  TableDefinition read_definition() { return decoder_.decode_definition(header_, stored()); }

 private:
  std::string stored() const;

  const StoreReader& store_;
  Tape tape_;
  uint64_t size_;
  ChunkDecoder& decoder_;
  ChunkHeader header_;
  uint64_t offset_ = 0;  // Of the current chunk's stored bytes.
};

}  // namespace packmule
