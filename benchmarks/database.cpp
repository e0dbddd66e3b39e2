#include "benchmarks/database.hpp"

namespace packmule::bench {
namespace fs = std::filesystem;

Sql open_tuned(const fs::path& file) {
  Sql database(file);
  database(best_settings);
  return database;
}

void require_success(int code) {
  if (code != SQLITE_OK && code != SQLITE_DONE) throw std::runtime_error(sqlite3_errstr(code));
}

void require_equal(const fs::path& source, const fs::path& copy, std::string_view table) {
  Sql both(source);
  Statement(both, "ATTACH ? AS copy")(copy.native());
  const auto count = [&](const std::string& from) { return both.number("SELECT count(*) FROM " + from); };
  const auto indexes = [&](std::string_view schema) {
    return both.rows(fmt::format("SELECT name FROM pragma_index_list('{}', '{}') ORDER BY 1", table, schema));
  };
  const int64_t in_source = count(fmt::format("main.{}", table));
  const int64_t in_copy = count(fmt::format("copy.{}", table));
  const int64_t shared = count(fmt::format("main.{0} AS a NATURAL JOIN copy.{0} AS b", table));
  if (shared == in_source && shared == in_copy && indexes("main") == indexes("copy")) return;
  throw std::runtime_error(
      fmt::format("{} differs in its rows or indexes: {} has {} rows, {} has {}, and {} match", table,
                  source.filename().string(), in_source, copy.filename().string(), in_copy, shared));
}

Statement::Statement(Sql& database, const char* sql) {
  sqlite3_stmt* prepared = nullptr;
  require_success(sqlite3_prepare_v2(database.handle(), sql, -1, &prepared, nullptr));
  handle_.reset(prepared);
}

int Statement::bind(int index, int64_t value) { return sqlite3_bind_int64(handle_.get(), index, value); }
int Statement::bind(int index, double value) { return sqlite3_bind_double(handle_.get(), index, value); }

int Statement::bind(int index, std::string_view value) {
  return sqlite3_bind_text64(handle_.get(), index, value.data(), value.size(), SQLITE_STATIC, SQLITE_UTF8);
}

int Statement::bind(int index, Blob value) {
  return sqlite3_bind_blob64(handle_.get(), index, value.bytes.data(), value.bytes.size(), SQLITE_STATIC);
}

}  // namespace packmule::bench
