#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "model/value.hpp"

namespace packmule {

/// A row's values, with its key first. A row that does not exist is empty, or has every value absent.
using Row = std::span<const Value>;

inline bool exists(Row row) { return !row.empty() && row[0].present(); }
inline bool same(Row a, Row b) { return std::ranges::equal(a, b); }

/// The same, where both have a value.
inline bool agree(Row a, Row b) {
  return std::ranges::equal(a, b, [](Value x, Value y) { return !x.present() || !y.present() || x == y; });
}

/// Holds copies of bytes at addresses that last until it is cleared.
class Arena {
 public:
  Bytes keep(Bytes bytes) {
    if (bytes.empty()) return {};
    if (bytes.size() > free_.size()) grow(bytes.size());
    const Bytes kept(static_cast<char*>(std::memcpy(free_.data(), bytes.data(), bytes.size())), bytes.size());
    free_ = free_.subspan(bytes.size());
    size_ += bytes.size();
    return kept;
  }
  size_t size() const { return size_; }
  void clear();

 private:
  void grow(size_t needed);

  std::vector<std::unique_ptr<char[]>> blocks_;
  std::span<char> free_;
  size_t size_ = 0;
};

/// Rows of one width, with no allocation per value. Adding a row invalidates earlier `Row`s, but no `Value`.
class Rows {
 public:
  Rows() = default;
  explicit Rows(size_t width) : width_(width) {}

  size_t width() const { return width_; }
  size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }
  size_t memory() const { return values_.size() * sizeof(Value) + arena_.size(); }
  /// Whether it holds as much as should be worked on at a time. This is what keeps memory flat.
  bool full() const { return count_ >= 8192 || memory() >= (4U << 20); }

  Row operator[](size_t index) const { return {values_.data() + index * width_, width_}; }
  std::span<Value> edit(size_t index) { return {values_.data() + index * width_, width_}; }

  /// Adds a row with every value absent.
  std::span<Value> add() {
    for (size_t i = 0; i < width_; ++i) values_.emplace_back();
    return edit(count_++);
  }
  /// Adds a copy of a row, which may be shorter than the width.
  void add(Row row) {
    const auto added = add();
    for (size_t i = 0; i < row.size(); ++i) added[i] = keep(row[i]);
  }
  /// The same value, with bytes that last as long as these rows.
  Value keep(Value value) { return value.has_bytes() ? Value::of(value.type(), keep(value.bytes())) : value; }
  Bytes keep(Bytes bytes) { return arena_.keep(bytes); }
  Arena& arena() { return arena_; }

  /// Starts again, with `count` rows whose values are all absent.
  void reset(size_t width, size_t count = 0);

 private:
  size_t width_ = 1;
  size_t count_ = 0;
  std::vector<Value> values_;
  Arena arena_;
};

}  // namespace packmule
