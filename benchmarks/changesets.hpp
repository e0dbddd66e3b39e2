// The peer: SQLite's session extension.
#pragma once

#include "benchmarks/database.hpp"

namespace packmule::bench {

/// Records what one connection does to one table from now on.
class Recorder {
 public:
  Recorder(Sql& database, const char* table);

  std::string changeset() const;

 private:
  std::unique_ptr<sqlite3_session, void (*)(sqlite3_session*)> handle_{nullptr, sqlite3session_delete};
};

/// All that a receiver must do: read the file, open the database, apply, commit and close.
void apply_changeset(const std::filesystem::path& changeset, const std::filesystem::path& file);

/// Under zstd -3.
size_t compressed_size(const std::filesystem::path& file);

}  // namespace packmule::bench
