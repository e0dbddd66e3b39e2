#include <sqlite3.h>

#include "tests/support/sql_driver.hpp"

namespace packmule::test {
namespace {

Cell::Kind kind_of(int type) {
  switch (type) {
    case SQLITE_INTEGER: return Cell::Kind::exact_number;
    case SQLITE_FLOAT: return Cell::Kind::real;
    case SQLITE_TEXT: return Cell::Kind::text;
    case SQLITE_BLOB: return Cell::Kind::blob;
    default: return Cell::Kind::null;
  }
}

Cell cell_of(sqlite3_stmt* row, int column) {
  Cell cell{.kind = kind_of(sqlite3_column_type(row, column))};
  if (cell.kind == Cell::Kind::real) cell.real = sqlite3_column_double(row, column);
  if (cell.kind == Cell::Kind::text) sqlite3_column_text(row, column);  // Makes it UTF-8.
  if (const auto* data = static_cast<const char*>(sqlite3_column_blob(row, column))) {
    cell.bytes.assign(data, static_cast<size_t>(sqlite3_column_bytes(row, column)));
  }
  return cell;
}

class SqliteDriver : public SqlDriver {
 public:
  explicit SqliteDriver(const std::string& file) {
    sqlite3* opened = nullptr;
    const int code = sqlite3_open(file.c_str(), &opened);
    handle_.reset(opened);
    if (code != SQLITE_OK) fail(file);
    sqlite3_busy_timeout(opened, 60'000);
  }

  std::optional<std::string> execute(const std::string& statements) override {
    const int code = sqlite3_exec(handle(), statements.c_str(), nullptr, nullptr, nullptr);
    if (code == SQLITE_CONSTRAINT) return sqlite3_errmsg(handle());
    if (code != SQLITE_OK) fail(statements);
    return std::nullopt;
  }

  std::vector<Cells> select(const std::string& query) override {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(handle(), query.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail(query);
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
    std::vector<Cells> rows;
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(prepared)) == SQLITE_ROW) {
      auto& row = rows.emplace_back();
      for (int i = 0; i < sqlite3_column_count(prepared); ++i) row.push_back(cell_of(prepared, i));
    }
    if (code != SQLITE_DONE) fail(query);
    return rows;
  }

  sqlite3* handle() const override { return handle_.get(); }

 private:
  [[noreturn]] void fail(const std::string& sql) const { fail_in(sql, sqlite3_errmsg(handle_.get())); }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace

std::unique_ptr<SqlDriver> drive_sqlite(const std::string& file) {
  return std::make_unique<SqliteDriver>(file);
}

}  // namespace packmule::test
