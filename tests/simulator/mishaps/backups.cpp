#include "tests/simulator/mishaps/backups.hpp"

#include <sqlite3.h>

namespace packmule::test::mishaps {
namespace {

std::filesystem::path queue_of(const Member& member) { return queue_folder_in(member.folder) / "queue"; }

std::string serialized(Sql& sql) {
  sqlite3_int64 size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> bytes(
      sqlite3_serialize(sql.handle(), "main", &size, 0), sqlite3_free);
  ensure(bytes != nullptr, "the database can be read");
  return {reinterpret_cast<const char*>(bytes.get()), static_cast<size_t>(size)};
}

}  // namespace

void replace_database_file(const std::string& path, std::string_view bytes) {
  for (const char* suffix : {"-wal", "-shm", "-journal"}) std::filesystem::remove(path + suffix);
  save(path, bytes);
}

Backup::Backup(Fleet& fleet, Account& account, Member& at)
    : account_(account), queue_(contents(queue_of(at))) {
  account.look(at);
  recollection_ = account.recollection(at);
  if (at.sql.engine() == Engine::sqlite) {
    file_ = serialized(at.sql);
    return;
  }
  Fleet::stop(at);
  RentedDatabase::copy(at.address, copy_.emplace().url());
  fleet.start(at);
}

void Backup::restore_database(const Member& to) const {
  account_.recollection(to) = recollection_;
  if (copy_) return RentedDatabase::copy(copy_->url(), to.address);
  replace_database_file(to.address, file_);
}

void Backup::restore_folder(const Member& to) const { save(queue_of(to), queue_); }

}  // namespace packmule::test::mishaps
