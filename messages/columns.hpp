// Rows, encoded by column. Like values end up side by side and numbers are split into planes of like bytes,
// which is what lets zstd do well. docs/message-format.md gives the layout.
#pragma once

#include <string>
#include <vector>

#include "model/rows.hpp"

namespace packmule {

/// Encoded bytes, and the places where one kind of byte gives way to another.
struct Sections {
  std::string bytes;
  std::vector<size_t> ends;

  void end_section() { ends.push_back(bytes.size()); }
};

void encode_columns(const Rows& rows, Sections& out);

/// Fills `rows`, which has its width and size already. The values borrow the reader's bytes.
void decode_columns(ByteReader& in, Rows& rows);

}  // namespace packmule
