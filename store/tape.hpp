#pragma once

#include <string>

#include "store/store.hpp"

namespace packmule {

/// A string of bytes of any length in the store, cut into segments that are keyed by their offset. It may be
/// written in any order, but no byte twice.
class Tape {
 public:
  explicit Tape(std::string key) : key_(std::move(key)) {}

  void write(StoreWriter& store, uint64_t offset, Bytes bytes) const;
  /// Appends bytes that have been written to `out`.
  void read(const StoreReader& store, uint64_t offset, uint64_t size, std::string& out) const;
  void erase(StoreWriter& store) const { store.erase_all(key_); }

 private:
  std::string key_at(uint64_t offset) const;

  std::string key_;
};

}  // namespace packmule
