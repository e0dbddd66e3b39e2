#pragma once

#include <array>
#include <future>

#include "links/body_reader.hpp"

namespace packmule {

/// Reads the chunks of changes in a body. While one is in use, a second thread decodes the next.
class ReadAhead {
 public:
  /// The body's present chunk, which lasts until the next call.
  ChangeChunk& read(const BodyReader& body);
  /// Call it at the end of each body.
  void finish() { next_ = {}; }

 private:
  struct Tray {
    ChunkDecoder decoder;
    ChangeChunk chunk;
  };

  std::array<Tray, 2> trays_;
  size_t in_use_ = 0;
  uint64_t next_ends_at_ = 0;
  std::future<void> next_;  // Last, so that the thread ends before its tray goes.
};

}  // namespace packmule
