#include "links/body_reader.hpp"

namespace packmule {

bool BodyReader::next() {
  offset_ += header_.stored_size;
  if (offset_ == size_) return false;
  std::string start;
  tape_.read(store_, offset_, std::min<uint64_t>(size_ - offset_, ChunkHeader::longest), start);
  ByteReader in(start);
  in.get(header_);
  header_.check_sizes();
  offset_ += start.size() - in.rest().size();
  if (header_.stored_size > size_ - offset_) malformed("batch: a chunk runs past its end");
  return true;
}

std::string BodyReader::stored() const {
  std::string bytes;
  bytes.reserve(header_.stored_size);
  tape_.read(store_, offset_, header_.stored_size, bytes);
  return bytes;
}

}  // namespace packmule
