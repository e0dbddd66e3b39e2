#pragma once

#include <bit>
#include <cstdint>

#include "model/bytes.hpp"

namespace packmule {

/// `absent` is no value at all, as for a column that an update leaves alone. NULL is a value.
enum class Type : uint8_t { absent, null, integer, real, text, blob, last = blob };

/// One cell. It borrows its bytes, usually from a `Rows`.
class Value {
 public:
  Value() = default;
  static Value null() { return {Type::null, 0, 0}; }
  static Value integer(int64_t number) { return {Type::integer, 0, number}; }
  static Value real(double number) { return {Type::real, 0, std::bit_cast<int64_t>(number)}; }
  static Value text(Bytes bytes) { return of(Type::text, bytes); }
  static Value blob(Bytes bytes) { return of(Type::blob, bytes); }
  static Value of(Type type, Bytes bytes) {
    Value value(type, static_cast<uint32_t>(bytes.size()), 0);
    value.data_ = bytes.empty() ? "" : bytes.data();
    return value;
  }

  Type type() const { return type_; }
  bool present() const { return type_ != Type::absent; }
  bool has_bytes() const { return type_ >= Type::text; }
  /// The integer, or the bits of a real.
  int64_t as_integer() const { return bits_; }
  double as_real() const { return std::bit_cast<double>(bits_); }
  Bytes bytes() const { return {data_, size_}; }

  /// The same type and the same bytes: 1 is not 1.0, and 'a' is not 'A' under any collation.
  bool operator==(const Value& other) const {
    return type_ == other.type_ && (has_bytes() ? bytes() == other.bytes() : bits_ == other.bits_);
  }

 private:
  Value(Type type, uint32_t size, int64_t bits) : type_(type), size_(size), bits_(bits) {}

  Type type_ = Type::absent;
  uint32_t size_ = 0;
  union {
    int64_t bits_ = 0;
    const char* data_;
  };
};

}  // namespace packmule
