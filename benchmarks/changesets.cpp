#include "benchmarks/changesets.hpp"

#include <zstd.h>

#include <climits>

#include "transports/files.hpp"

namespace packmule::bench {
namespace fs = std::filesystem;
namespace {

std::string read_changeset(const fs::path& file) { return read_file(file, INT_MAX).value(); }

int abort_at_conflict(void*, int, sqlite3_changeset_iter*) { return SQLITE_CHANGESET_ABORT; }

}  // namespace

Recorder::Recorder(Sql& database, const char* table) {
  sqlite3_session* session = nullptr;
  require_success(sqlite3session_create(database.handle(), "main", &session));
  handle_.reset(session);
  require_success(sqlite3session_attach(session, table));
}

std::string Recorder::changeset() const {
  int size = 0;
  void* bytes = nullptr;
  require_success(sqlite3session_changeset(handle_.get(), &size, &bytes));
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, sqlite3_free);
  return size == 0 ? "" : std::string(static_cast<const char*>(bytes), static_cast<size_t>(size));
}

void apply_changeset(const fs::path& changeset, const fs::path& file) {
  std::string bytes = read_changeset(changeset);
  Sql database = open_tuned(file);
  database("BEGIN IMMEDIATE");
  require_success(sqlite3changeset_apply_v2(database.handle(), static_cast<int>(bytes.size()), bytes.data(),
                                            nullptr, abort_at_conflict, nullptr, nullptr, nullptr,
                                            SQLITE_CHANGESETAPPLY_NOSAVEPOINT));
  database("COMMIT");
}

size_t compressed_size(const fs::path& file) {
  const std::string bytes = read_changeset(file);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 3);
  ensure(ZSTD_isError(size) == 0, "zstd has room enough");
  return size;
}

}  // namespace packmule::bench
