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
  /// Up to the end of the present chunk.
  uint64_t bytes_read() const { return offset_ + header_.stored_size; }
  void read(ChangeChunk& chunk) { decoder_.decode(header_, stored(), chunk); }
  template <class T>
  T read_record() {
    return decoder_.decode_record<T>(header_, stored());
  }
  TableDefinition read_definition() { return decoder_.decode_definition(header_, stored()); }
  /// As it is stored, header and all.
  std::string whole_chunk() const { return to_bytes(header_) + stored(); }
  /// The same, without the header.
  std::string stored() const;

 private:
  const StoreReader& store_;
  Tape tape_;
  uint64_t size_;
  ChunkDecoder& decoder_;
  ChunkHeader header_;
  uint64_t offset_ = 0;  // Of the current chunk's stored bytes.
};

}  // namespace packmule
