#pragma once

#include <string>
#include <vector>

#include "model/ids.hpp"
#include "store/store.hpp"

namespace packmule {

/// Everything in the store. The letter starts each key, and is part of the stored format.
enum class ShelfName : char {
  site = 'S',
  publications = 'P',
  subscriptions = 'U',
  editions = 'I',
  grants = 'H',
  members = 'X',
  journal = 'J',
  journal_state = 'K',
  links = 'L',
  streams = 'T',
  made_batches = 'M',
  bodies = 'B',
  body_users = 'C',
  flights = 'F',
  arriving_batches = 'A',
  arriving_bytes = 'D',
  lingering_parcels = 'G',
  carrier_memory = 'R',
  scan = 'N',
  site_trouble = 'E',
  scan_history = 'O',
  strays = 'Y',
  stray_bytes = 'Z',
  mishaps = 'W',
  closed_strays = 'Q',
  home = 'V',
};

inline void add_to_key(ByteWriter& key, uint64_t part) { key.fixed(part); }
inline void add_to_key(ByteWriter& key, Bytes part) { key.raw(part); }
template <class Kind>
void add_to_key(ByteWriter& key, Id<Kind> part) {
  key.fixed(part.value);
}

/// A key, or the start of one. Text may only be its last part.
template <class... Parts>
std::string store_key(ShelfName shelf, const Parts&... parts) {
  std::string key(1, static_cast<char>(shelf));
  [[maybe_unused]] ByteWriter out(key);
  (add_to_key(out, parts), ...);
  return key;
}

/// Records of one type, in the order of their keys.
template <ShelfName name, class T>
struct Shelf {
  static std::optional<T> get(const StoreReader& store, const auto&... key) {
    const auto bytes = store.get(store_key(name, key...));
    return bytes ? std::optional(from_bytes<T>(*bytes)) : std::nullopt;
  }
  /// Writes nothing if the record is there already, so an idle pass costs no sync.
  static void put(StoreWriter& store, const T& record, const auto&... key) {
    const auto place = store_key(name, key...);
    const auto bytes = to_bytes(record);
    if (store.get(place) != bytes) store.put(place, bytes);
  }
  static void erase(StoreWriter& store, const auto&... key) { store.erase(store_key(name, key...)); }
  static void erase_all(StoreWriter& store, const auto&... prefix) {
    store.erase_all(store_key(name, prefix...));
  }

  static std::vector<T> all(const StoreReader& store, const auto&... prefix) {
    std::vector<T> records;
    const auto start = store_key(name, prefix...);
    store.walk(start, start, [&](StoreReader::Entry entry) {
      records.push_back(from_bytes<T>(entry.value));
      return true;
    });
    return records;
  }
  /// Those under `group`, from the key `from` on, while `visit` returns true.
  static void each_from(const StoreReader& store, const auto& group, const auto& from, const auto& visit) {
    store.walk(store_key(name, group), store_key(name, group, from),
               [&](StoreReader::Entry entry) { return visit(from_bytes<T>(entry.value)); });
  }

  /// The last under `group` whose key is no greater than `key`.
  static std::optional<T> at_or_before(const StoreReader& store, const auto& group, const auto& key) {
    const auto entry = store.floor(store_key(name, group, key));
    if (!entry || !entry->key.starts_with(store_key(name, group))) return std::nullopt;
    return from_bytes<T>(entry->value);
  }

  static std::optional<T> first(const StoreReader& store, const auto&... prefix) {
    std::optional<T> record;
    const auto start = store_key(name, prefix...);
    store.walk(start, start, [&](StoreReader::Entry entry) {
      record = from_bytes<T>(entry.value);
      return false;
    });
    return record;
  }
};

}  // namespace packmule
