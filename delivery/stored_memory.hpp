#pragma once

#include "store/shelf.hpp"
#include "transports/carrier_settings.hpp"

namespace packmule {

class StoredMemory final : public CarrierMemory {
 public:
  explicit StoredMemory(Store& store) : store_(store) {}

  std::string load(std::string_view key) override { return Memories::get(store_.read(), key).value_or(""); }

  void save(std::string_view key, Bytes value) override {
    auto store = store_.write();
    Memories::put(store, std::string(value), key);
    store.commit();
  }

 private:
  using Memories = Shelf<ShelfName::carrier_memory, std::string>;

  Store& store_;
};

}  // namespace packmule
