// An empty item takes one byte in a list and dozens in memory, so a peer's lists are read on an allowance.
#pragma once

#include "model/bytes.hpp"

namespace packmule {

/// Reads what `ByteReader` does, but refuses lists that would take far more memory than honest ones do.
class WaryReader {
 public:
  explicit WaryReader(Bytes bytes) : in_(bytes), allowance_((uint64_t{32} << 20) + 4 * bytes.size()) {}

  void get(auto& value) { in_.get(value); }
  template <class T>
  void get(std::optional<T>& value) {
    if (in_.take<bool>()) get(value.emplace());
  }
  template <class T>
  void get(std::vector<T>& items) {
    const uint64_t count = in_.varint();
    if (count > in_.rest().size() || count > allowance_ / sizeof(T)) malformed("list: it is too long");
    allowance_ -= count * sizeof(T);
    items.resize(count);
    for (T& item : items) get(item);
  }
  template <Record T>
  void get(T& record) {
    std::apply([&](auto&... field) { (get(field), ...); }, T::fields(record));
  }

 private:
  ByteReader in_;
  uint64_t allowance_;
};

/// `from_bytes`, for what another site wrote.
template <class T>
T from_peer(Bytes bytes) {
  T value{};
  WaryReader(bytes).get(value);
  return value;
}

}  // namespace packmule
