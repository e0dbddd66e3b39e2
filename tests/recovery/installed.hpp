#pragma once

#include "databases/database.hpp"
#include "tests/support/office.hpp"

namespace packmule::test {

/// A database that a test drives through the `Database` interface, with all its tables captured.
struct Installed {
  Installed(Engine engine, const std::string& sql);

  /// Scans and trims. A line for each gap, such as `notes: gap`, and for each key that was logged: `notes:
  /// 1`.
  Lines scan();

  Office office;
  Sql application = office.database("hq");
  std::unique_ptr<Database> database;
  Token token{1};
};

}  // namespace packmule::test
