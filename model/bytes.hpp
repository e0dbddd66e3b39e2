// The one binary encoding of records, for messages, tickets and the store alike. A record lists its members
// in `fields`, and they are written in that order: see docs/message-format.md.
#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/error.hpp"

namespace packmule {

/// Borrowed bytes. Owned ones are a `std::string`.
using Bytes = std::string_view;

template <class T>
concept Record = requires(T& record) { T::fields(record); };

constexpr uint64_t zigzag(int64_t number) {
  return (static_cast<uint64_t>(number) << 1) ^ static_cast<uint64_t>(number >> 63);
}
constexpr int64_t unzigzag(uint64_t code) { return static_cast<int64_t>((code >> 1) ^ (0 - (code & 1))); }

/// Appends to a string that it does not own.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_(out) {}

  void byte(uint8_t value) { out_.push_back(static_cast<char>(value)); }
  void raw(Bytes bytes) { out_.append(bytes); }
  void varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) byte(static_cast<uint8_t>(value | 0x80));
    byte(static_cast<uint8_t>(value));
  }
  /// Big-endian, so that the bytes sort as the numbers do.
  void fixed(uint64_t value, size_t size = 8) {
    std::array<char, 8> bytes{};
    for (size_t i = 0; i < 8; ++i) bytes[i] = static_cast<char>(value >> (56 - 8 * i));
    out_.append(bytes.data() + 8 - size, size);
  }

  void put(std::unsigned_integral auto value) { varint(value); }
  void put(Bytes bytes) {
    varint(bytes.size());
    raw(bytes);
  }
  void put(std::chrono::seconds duration) { varint(zigzag(duration.count())); }
  void put(std::chrono::sys_seconds time) { put(time.time_since_epoch()); }
  template <class Enum>
    requires std::is_enum_v<Enum>
  void put(Enum value) {
    varint(static_cast<uint64_t>(value));
  }
  template <size_t N>
  void put(const std::array<uint8_t, N>& bytes) {
    out_.append(bytes.begin(), bytes.end());
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    varint(items.size());
    for (const T& item : items) put(item);
  }
  template <Record T>
  void put(const T& record) {
    std::apply([&](const auto&... field) { (put(field), ...); }, T::fields(record));
  }

 private:
  std::string& out_;
};

/// Reads bytes that may come from anywhere: whatever does not fit the format is refused as `malformed`.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}

  Bytes rest() const { return rest_; }
  Bytes raw(size_t size) {
    if (size > rest_.size()) malformed("data: it ends too soon");
    const Bytes taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }
  uint8_t byte() { return static_cast<uint8_t>(raw(1)[0]); }
  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t next = byte();
      value |= uint64_t{next & 0x7fU} << shift;
      if (next < 0x80) return value;
    }
    malformed("number");
  }
  uint64_t at_most(uint64_t limit) {
    const uint64_t value = varint();
    if (value > limit) malformed("number: it is out of range");
    return value;
  }
  uint64_t fixed(size_t size = 8) {
    uint64_t value = 0;
    for (const char next : raw(size)) value = value << 8 | static_cast<uint8_t>(next);
    return value;
  }

  template <std::unsigned_integral T>
  void get(T& value) {
    value = static_cast<T>(at_most(std::numeric_limits<T>::max()));
  }
  void get(Bytes& bytes) { bytes = raw(varint()); }
  void get(std::string& text) { text = raw(varint()); }
  void get(std::chrono::seconds& duration) { duration = std::chrono::seconds(unzigzag(varint())); }
  void get(std::chrono::sys_seconds& time) { time = std::chrono::sys_seconds(take<std::chrono::seconds>()); }
  /// An enumeration that is stored names its highest value `last`.
  template <class Enum>
    requires std::is_enum_v<Enum>
  void get(Enum& value) {
    value = static_cast<Enum>(at_most(static_cast<uint64_t>(Enum::last)));
  }
  template <size_t N>
  void get(std::array<uint8_t, N>& bytes) {
    for (uint8_t& next : bytes) next = byte();
  }
  template <class T>
  void get(std::optional<T>& value) {
    value.reset();
    if (take<bool>()) get(value.emplace());
  }
  template <class T>
  void get(std::vector<T>& items) {
    items.clear();
    for (uint64_t left = varint(); left > 0; --left) get(items.emplace_back());
  }
  template <Record T>
  void get(T& record) {
    std::apply([&](auto&... field) { (get(field), ...); }, T::fields(record));
  }
  template <class T>
  T take() {
    T value{};
    get(value);
    return value;
  }

 private:
  Bytes rest_;
};

template <class T>
std::string to_bytes(const T& value) {
  std::string bytes;
  ByteWriter(bytes).put(value);
  return bytes;
}

template <class T>
T from_bytes(Bytes bytes) {
  return ByteReader(bytes).take<T>();
}

}  // namespace packmule
