// SQLite's own VFS does all the work. Ours only keeps a copy of each file as it was when it was last synced.
#include "tests/simulator/mishaps/disks.hpp"

#include <sqlite3.h>

#include "tests/simulator/mishaps/backups.hpp"

namespace packmule::test::mishaps {
namespace {

constexpr std::array suffixes = {"", "-wal", "-journal"};

struct OpenFile {
  std::string path;
  const sqlite3_io_methods* real = nullptr;
  sqlite3_io_methods ours{};
};

sqlite3_vfs* real_vfs = nullptr;
sqlite3_vfs our_vfs;
std::map<sqlite3_file*, OpenFile> open_files;
std::map<std::string, std::string> synced;

int sync_file(sqlite3_file* file, int) {
  const OpenFile& open = open_files.at(file);
  sqlite3_int64 size = 0;
  if (const int code = open.real->xFileSize(file, &size); code != SQLITE_OK) return code;
  std::string& bytes = synced[open.path];
  bytes.resize(static_cast<size_t>(size));
  return open.real->xRead(file, bytes.data(), static_cast<int>(size), 0);
}

int close_file(sqlite3_file* file) {
  file->pMethods = open_files.extract(file).mapped().real;
  return file->pMethods->xClose(file);
}

int open_file(sqlite3_vfs*, const char* path, sqlite3_file* file, int flags, int* flags_given) {
  const int code = real_vfs->xOpen(real_vfs, path, file, flags, flags_given);
  if (code != SQLITE_OK || path == nullptr) return code;
  OpenFile& open = open_files[file] = {path, file->pMethods, *file->pMethods};
  open.ours.xSync = sync_file;
  open.ours.xClose = close_file;
  file->pMethods = &open.ours;
  return code;
}

int delete_file(sqlite3_vfs*, const char* path, int syncs_folder) {
  if (syncs_folder != 0) synced.erase(path);
  return real_vfs->xDelete(real_vfs, path, 0);
}

}  // namespace

ForgetfulDisks::ForgetfulDisks(Fleet& fleet) : fleet_(fleet) {
  real_vfs = sqlite3_vfs_find(nullptr);
  our_vfs = *real_vfs;
  our_vfs.zName = "forgetful";
  our_vfs.xOpen = open_file;
  our_vfs.xDelete = delete_file;
  sqlite3_vfs_register(&our_vfs, 1);
  for (Member& member : fleet.members) {
    if (member.sql.engine() != Engine::sqlite) continue;
    // A checkpoint that is not synced would let a power cut corrupt the database.
    member.pragmas +=
        fleet.dice.chance(0.5) ? "PRAGMA synchronous = NORMAL;" : "PRAGMA wal_autocheckpoint = 0;";
    Fleet::stop(member);
    sync(member);
    fleet.start(member);
  }
}

ForgetfulDisks::~ForgetfulDisks() {
  sqlite3_vfs_unregister(&our_vfs);
  sqlite3_vfs_register(real_vfs, 1);
  synced.clear();
}

void ForgetfulDisks::sync(const Member& at) {
  for (const char* suffix : suffixes) {
    const auto path = at.address + suffix;
    synced.erase(path);
    if (std::filesystem::exists(path)) synced[path] = contents(path);
  }
}

void ForgetfulDisks::cut_power(Member& at) {
  std::map<std::string, std::string> left;
  for (const char* suffix : suffixes) left.insert(synced.extract(at.address + suffix));
  Fleet::stop(at);
  replace_database_file(at.address, {});
  for (const auto& [path, bytes] : left) save(path, bytes);
  sync(at);
  fleet_.start(at);
}

}  // namespace packmule::test::mishaps
