#pragma once

#include <optional>

#include "tests/support/sql.hpp"

namespace packmule::test {

struct Cell {
  enum class Kind { null, exact_number, real, text, blob };
  Kind kind = Kind::null;
  std::string bytes;
  double real = 0;
};
using Cells = std::vector<Cell>;

/// What `Sql` needs of an engine.
class SqlDriver {
 public:
  virtual ~SqlDriver() = default;

  /// Returns the engine's words if a constraint refused a statement. Any other failure throws.
  virtual std::optional<std::string> execute(const std::string& statements) = 0;
  virtual std::vector<Cells> select(const std::string& query) = 0;
  virtual sqlite3* handle() const { return nullptr; }
};

std::unique_ptr<SqlDriver> drive_sqlite(const std::string& file);
std::unique_ptr<SqlDriver> drive_postgres(const std::string& url);

[[noreturn]] void fail_in(const std::string& sql, const std::string& reason);

}  // namespace packmule::test
