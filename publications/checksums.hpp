// Rows are cut into ranges by a hash of their key, so both ends cut alike whatever their engines and
// collations. A range's checksum is the sum of its rows' hashes, in two halves: one of the values' exact
// bytes, for ends that keep values alike, and one of their plain forms, for those that do not.
#pragma once

#include <optional>

#include "model/aim.hpp"
#include "model/table.hpp"

namespace packmule {

struct RowDigest {
  uint64_t key = 0;
  uint32_t exact = 0;
  uint32_t plain = 0;
  size_t bytes = 0;
};

class RowHasher {
 public:
  /// One of the link's columns, of which the key's come first.
  struct Source {
    Kind kind{};
    std::optional<ColumnIndex> place;  ///< In our rows.
  };

  RowHasher(std::vector<Source> sources, size_t key_width, Token seed)
      : sources_(std::move(sources)), key_width_(key_width), seed_(seed) {}
  RowHasher(const Table& table, const std::vector<ColumnIndex>& columns, Token seed);

  RowDigest digest(Row row);
  /// `count` is a power of two.
  uint32_t range_of(Row row, uint32_t count);

 private:
  void add_plain(Row row, size_t from, size_t to);

  std::vector<Source> sources_;
  size_t key_width_;
  Token seed_;
  std::string plain_;
  std::string exact_;
};

constexpr uint32_t most_ranges = 1U << 16;

class RangeSums {
 public:
  /// Counts of ranges are powers of two.
  explicit RangeSums(uint32_t finest) : finest_(finest) {}

  void add(const RowDigest& row);
  /// The count at which the checksums and the rows of a few ranges cost about the same.
  uint32_t thrifty_count(Aim aim) const;
  /// Eight bytes for each range.
  std::string fold(uint32_t count) const;

 private:
  struct Sum {
    uint32_t range = 0;
    uint32_t exact = 0;
    uint32_t plain = 0;
  };

  std::vector<Sum> gather(uint32_t count) const;

  uint32_t finest_;
  std::vector<Sum> sums_;  // One for each row, until there are as many as ranges.
  uint64_t rows_ = 0;
  uint64_t bytes_ = 0;
};

/// Of two results of `fold`.
std::vector<uint32_t> differing_ranges(Bytes ours, Bytes theirs, bool are_alike);

}  // namespace packmule
