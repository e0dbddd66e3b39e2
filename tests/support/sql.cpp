#include "tests/support/sql.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "model/text.hpp"

namespace packmule::test {
namespace {

[[noreturn]] void fail(sqlite3* handle, const std::string& sql) {
  throw std::runtime_error(fmt::format("{}, in: {}", sqlite3_errmsg(handle), sql));
}

std::string bytes_of(sqlite3_stmt* row, int column) {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(row, column));
  return data == nullptr ? "" : std::string(data, static_cast<size_t>(sqlite3_column_bytes(row, column)));
}

std::string literal(sqlite3_stmt* row, int column) {
  switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER: return std::to_string(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT: {
      const auto digits = fmt::format("{}", sqlite3_column_double(row, column));
      return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
    }
    case SQLITE_TEXT: sqlite3_column_text(row, column); return "'" + bytes_of(row, column) + "'";
    case SQLITE_BLOB: return "x'" + hex(bytes_of(row, column)) + "'";
    default: return "NULL";
  }
}

void each_row(sqlite3* handle, const std::string& query, const std::function<void(sqlite3_stmt*)>& visit) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(handle, query.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail(handle, query);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
  int code = SQLITE_ROW;
  while ((code = sqlite3_step(prepared)) == SQLITE_ROW) visit(prepared);
  if (code != SQLITE_DONE) fail(handle, query);
}

}  // namespace

Sql::Sql(const std::filesystem::path& file) : handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int code = sqlite3_open(file.c_str(), &handle);
  handle_.reset(handle);
  if (code != SQLITE_OK) fail(handle, file);
  sqlite3_busy_timeout(handle, 60'000);
}

bool Sql::attempt(const std::string& statements) {
  const int code = sqlite3_exec(handle(), statements.c_str(), nullptr, nullptr, nullptr);
  if (code != SQLITE_OK && code != SQLITE_CONSTRAINT) fail(handle(), statements);
  return code == SQLITE_OK;
}

void Sql::operator()(const std::string& statements) {
  if (!attempt(statements)) fail(handle(), statements);
}

Lines Sql::rows(const std::string& query) {
  Lines lines;
  each_row(handle(), query, [&](sqlite3_stmt* row) {
    Lines cells;
    for (int i = 0; i < sqlite3_column_count(row); ++i) cells.push_back(literal(row, i));
    lines.push_back(join(cells, "|"));
  });
  return lines;
}

std::string Sql::text(const std::string& query) {
  Lines texts;
  each_row(handle(), query, [&](sqlite3_stmt* row) { texts.push_back(bytes_of(row, 0)); });
  return texts.at(0);
}

}  // namespace packmule::test
