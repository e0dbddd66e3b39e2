#include "store/store.hpp"

#include <fcntl.h>
#include <lmdb.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace packmule {
namespace {

constexpr unsigned most_readers = 512;

Error failure_of(int code) {
  const auto cause = [](const char* why) { return fmt::format("cannot use the site's queue: {}", why); };
  constexpr auto make_room = "Nothing is lost. Make room on the site's disk, then run again.";
  switch (code) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG: return {Remedy::try_later, cause(mdb_strerror(code)), make_room};
    // LMDB reports a write that was cut short in this way too.
    case EIO: return {Remedy::try_later, cause("its disk is full, or failing"), make_room};
    case ENOMEM:
    case MDB_MAP_FULL:
    case MDB_MAP_RESIZED:
      return {Remedy::try_later, cause("it has outgrown the address space that this process has for it"),
              "Nothing is lost. Start packmule again, and it takes more.\n"
              "If `ulimit -v` sets a limit, raise that first: the queue gets half."};
    case MDB_PANIC:
      return {Remedy::try_later, cause("an earlier write to it failed"),
              "Nothing is lost. Make room on the site's disk, then start packmule again."};
    case MDB_READERS_FULL:
      return {Remedy::try_later, cause("too many commands are reading it"), "Run again when some are done."};
    case MDB_INVALID:
    case MDB_CORRUPTED:
    case MDB_PAGE_NOTFOUND:
      return {Remedy::person, cause("its file is damaged"),
              "Restore the site's folder from a backup: see docs/runbook.md."};
    default:
      return {Remedy::person, cause(mdb_strerror(code)),
              "The site's folder must be on a local disk, and writable by this user."};
  }
}

void check(int code) {
  if (code != MDB_SUCCESS) throw failure_of(code);
}

bool has_address_space(size_t size) {
  void* trial = ::mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && ::munmap(trial, size) == 0;
}

/// Address space only: the file grows as it fills. A map cannot move while any thread reads it, so each
/// process takes ample room at its start, though no more than half of what is free.
size_t map_size_for(const std::filesystem::path& file) {
  constexpr uint64_t room_to_grow = uint64_t{256} << 30;
  constexpr size_t step = 1U << 20;
  std::error_code missing;
  const uint64_t size = std::filesystem::file_size(file, missing);
  size_t steps = std::min<uint64_t>((missing ? 0 : size) + room_to_grow, SIZE_MAX / 2) / step;
  while (steps > 1 && !has_address_space(2 * steps * step)) steps -= steps / 8 + 1;
  return steps * step;
}

/// LMDB would leave it sparse and write to it through a map, which on a full disk is a SIGBUS.
void make_lock_file(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return;  // It is there already, or LMDB will say why it cannot be.
  constexpr off_t slot_size = 64;
  const int code = ::posix_fallocate(file, 0, 2 * most_readers * slot_size);
  ::close(file);
  if (code != 0) ::unlink(path.c_str());
  check(code);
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
  const auto file = folder / "queue";
  make_lock_file(file.string() + "-lock");
  check(mdb_env_set_mapsize(environment, map_size_for(file)));
  check(mdb_env_set_maxreaders(environment, most_readers));
  check(mdb_env_open(environment, file.c_str(), MDB_NOSUBDIR | MDB_NOTLS, 0600));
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
