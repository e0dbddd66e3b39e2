// SQLite, as the application and the peers use it.
#pragma once

#include <sqlite3.h>

#include <string_view>

#include "model/error.hpp"
#include "tests/support/sql.hpp"

namespace packmule::bench {

using test::Sql;

/// As durable as packmule's own connection, with twice its cache.
constexpr const char* best_settings =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -262144; "
    "PRAGMA temp_store = MEMORY;";

Sql open_tuned(const std::filesystem::path& file);

/// Throws unless `code` is a success.
void require_success(int code);

/// Throws unless both files hold the same rows in `table`, which has a key and no NULL, and the same indexes.
void require_equal(const std::filesystem::path& source, const std::filesystem::path& copy,
                   std::string_view table);

struct Blob {
  std::string_view bytes;
};

/// A prepared statement that returns no rows.
class Statement {
 public:
  Statement(Sql& database, const char* sql);

  template <class... Values>
  void operator()(const Values&... values) {
    [[maybe_unused]] int index = 0;
    (require_success(bind(++index, values)), ...);
    require_success(sqlite3_step(handle_.get()));
    sqlite3_reset(handle_.get());
  }

 private:
  int bind(int index, int64_t value);
  int bind(int index, double value);
  int bind(int index, std::string_view value);
  int bind(int index, Blob value);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_{nullptr, sqlite3_finalize};
};

}  // namespace packmule::bench
