// LMDB, as one ordered map. The first byte of a key names its shelf: see shelf.hpp.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "model/bytes.hpp"

struct MDB_env;
struct MDB_txn;

namespace packmule {

/// A consistent view of the store. The bytes that it gives last until it ends or writes.
class StoreReader {
 public:
  struct Entry {
    Bytes key;
    Bytes value;
  };

  std::optional<Bytes> get(Bytes key) const;
  /// The last entry whose key is no greater than `key`.
  std::optional<Entry> floor(Bytes key) const;
  /// Visits the entries that start with `prefix`, from the key `from` on, while `visit` returns true.
  void walk(Bytes prefix, Bytes from, const std::function<bool(Entry)>& visit) const;

 protected:
  friend class Store;
  struct Abort {
    void operator()(MDB_txn* transaction) const;
  };
  StoreReader(MDB_txn* transaction, unsigned map) : transaction_(transaction), map_(map) {}

  std::unique_ptr<MDB_txn, Abort> transaction_;
  unsigned map_;
};

/// There is one writer at a time, and others wait for it. Nothing lasts unless it is committed.
class StoreWriter : public StoreReader {
 public:
  void put(Bytes key, Bytes value);
  void erase(Bytes key);
  /// Erases the entries that start with `prefix`, from the key `from` on.
  void erase_all(Bytes prefix, Bytes from);
  void erase_all(Bytes prefix) { erase_all(prefix, prefix); }
  /// Durable when it returns. Costs nothing if nothing was written.
  void commit();

 private:
  using StoreReader::StoreReader;
};

/// Other processes may have the same store open. One process may open it only once, and share it among
/// threads.
class Store {
 public:
  /// Creates the files if they are missing, readable by their owner alone.
  explicit Store(const std::filesystem::path& folder);

  StoreReader read() const;
  StoreWriter write();
  /// Changes with every commit, whoever makes it.
  uint64_t version() const;
  /// Where work that outgrows memory may spill.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  struct Close {
    void operator()(MDB_env* environment) const;
  };
  MDB_txn* begin(unsigned flags) const;

  std::filesystem::path folder_;
  std::unique_ptr<MDB_env, Close> environment_;
  unsigned map_ = 0;
};

}  // namespace packmule
