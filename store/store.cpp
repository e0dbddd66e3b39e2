#include "store/store.hpp"

#include <lmdb.h>

#include <cerrno>

namespace packmule {
namespace {

// Address space only: the file grows as it fills.
constexpr size_t map_size = size_t{1} << (sizeof(size_t) == 8 ? 38 : 30);

void check(int code) {
  if (code == MDB_SUCCESS) return;
  const auto cause = fmt::format("cannot use the site's queue: {}", mdb_strerror(code));
  // LMDB reports a write that was cut short by a full disk as EIO.
  if (code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO) {
    throw Error(Remedy::try_later, cause, "Nothing is lost. Make room on the site's disk, then run again.");
  }
  throw Error(Remedy::person, cause, "The site's folder must be on a local disk, and writable by this user.");
}

bool found(int code) {
  if (code != MDB_NOTFOUND) check(code);
  return code == MDB_SUCCESS;
}

MDB_val to_lmdb(Bytes bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }
Bytes from_lmdb(const MDB_val& value) { return {static_cast<const char*>(value.mv_data), value.mv_size}; }

class Cursor {
 public:
  Cursor(MDB_txn* transaction, MDB_dbi map) { check(mdb_cursor_open(transaction, map, &cursor_)); }
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { mdb_cursor_close(cursor_); }

  bool seek(Bytes key) {
    key_ = to_lmdb(key);
    return move(MDB_SET_RANGE);
  }
  bool move(MDB_cursor_op operation) { return found(mdb_cursor_get(cursor_, &key_, &value_, operation)); }
  void erase() { check(mdb_cursor_del(cursor_, 0)); }
  StoreReader::Entry entry() const { return {from_lmdb(key_), from_lmdb(value_)}; }

 private:
  MDB_cursor* cursor_ = nullptr;
  MDB_val key_{};
  MDB_val value_{};
};

}  // namespace

void StoreReader::Abort::operator()(MDB_txn* transaction) const { mdb_txn_abort(transaction); }

std::optional<Bytes> StoreReader::get(Bytes key) const {
  MDB_val wanted = to_lmdb(key);
  MDB_val value{};
  if (!found(mdb_get(transaction_.get(), map_, &wanted, &value))) return std::nullopt;
  return from_lmdb(value);
}

std::optional<StoreReader::Entry> StoreReader::floor(Bytes key) const {
  Cursor cursor(transaction_.get(), map_);
  const bool any =
      cursor.seek(key) ? cursor.entry().key == key || cursor.move(MDB_PREV) : cursor.move(MDB_LAST);
  return any ? std::optional(cursor.entry()) : std::nullopt;
}

void StoreReader::walk(Bytes prefix, Bytes from, const std::function<bool(Entry)>& visit) const {
  Cursor cursor(transaction_.get(), map_);
  bool more = cursor.seek(from);
  while (more && cursor.entry().key.starts_with(prefix) && visit(cursor.entry()))
    more = cursor.move(MDB_NEXT);
}

void StoreWriter::put(Bytes key, Bytes value) {
  MDB_val stored_key = to_lmdb(key);
  MDB_val stored_value = to_lmdb(value);
  check(mdb_put(transaction_.get(), map_, &stored_key, &stored_value, 0));
}

void StoreWriter::erase(Bytes key) {
  MDB_val stored_key = to_lmdb(key);
  found(mdb_del(transaction_.get(), map_, &stored_key, nullptr));
}

void StoreWriter::erase_all(Bytes prefix, Bytes from) {
  Cursor cursor(transaction_.get(), map_);
  while (cursor.seek(from) && cursor.entry().key.starts_with(prefix)) cursor.erase();
}

void StoreWriter::commit() { check(mdb_txn_commit(transaction_.release())); }

void Store::Close::operator()(MDB_env* environment) const { mdb_env_close(environment); }

Store::Store(const std::filesystem::path& folder) : folder_(folder) {
  MDB_env* environment = nullptr;
  check(mdb_env_create(&environment));
  environment_.reset(environment);
  check(mdb_env_set_mapsize(environment, map_size));
  check(mdb_env_set_maxreaders(environment, 512));
  check(mdb_env_open(environment, (folder / "queue").c_str(), MDB_NOSUBDIR | MDB_NOTLS, 0600));
  check(mdb_reader_check(environment, nullptr));  // A reader that was killed would keep old pages for ever.
  const StoreReader opening(begin(MDB_RDONLY), 0);
  check(mdb_dbi_open(opening.transaction_.get(), nullptr, 0, &map_));
}

MDB_txn* Store::begin(unsigned flags) const {
  MDB_txn* transaction = nullptr;
  check(mdb_txn_begin(environment_.get(), nullptr, flags, &transaction));
  return transaction;
}

uint64_t Store::version() const {
  MDB_envinfo info{};
  check(mdb_env_info(environment_.get(), &info));
  return info.me_last_txnid;
}

StoreReader Store::read() const { return {begin(MDB_RDONLY), map_}; }
StoreWriter Store::write() { return {begin(0), map_}; }

}  // namespace packmule
