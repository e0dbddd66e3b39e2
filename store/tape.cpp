#include "store/tape.hpp"

namespace packmule {
namespace {

// LMDB needs adjacent free pages for a value, so segments stay small. With its header this fills 16 pages.
constexpr size_t segment_size = 64 * 1024 - 16;

}  // namespace

std::string Tape::key_at(uint64_t offset) const {
  std::string key = key_;
  ByteWriter(key).fixed(offset);
  return key;
}

void Tape::write(StoreWriter& store, uint64_t offset, Bytes bytes) const {
  for (size_t done = 0; done < bytes.size(); done += segment_size) {
    store.put(key_at(offset + done), bytes.substr(done, segment_size));
  }
}

void Tape::read(const StoreReader& store, uint64_t offset, uint64_t size, std::string& out) const {
  while (size > 0) {
    const auto segment = store.floor(key_at(offset));
    ensure(segment && segment->key.starts_with(key_), "a tape holds what is read from it");
    const uint64_t skip = offset - ByteReader(segment->key.substr(key_.size())).fixed();
    ensure(skip < segment->value.size(), "a tape has no hole where it is read");
    const Bytes part = segment->value.substr(skip, size);
    out += part;
    offset += part.size();
    size -= part.size();
  }
}

}  // namespace packmule
