#include "databases/database.hpp"

#include <fmt/core.h>
#include <filesystem>

#include "databases/postgres/address.hpp"
#include "databases/postgres/postgres_database.hpp"
#include "databases/sqlite/sqlite_database.hpp"
#include "model/bytes.hpp"
#include "model/text.hpp"

namespace packmule {

std::string WantedTable::index_name() const {
  uint32_t hash = 0;
  for (const char next : to_bytes(name) + to_bytes(index)) hash = hash * 131 + static_cast<uint8_t>(next);
  return fmt::format("{}{:08x}", own_index_prefix, hash);
}

std::string lasting_address(const std::string& typed, const std::string& folder) {
  if (postgres::is_address(typed)) return postgres::lasting_address(typed);
  if (typed.empty() || typed.contains("://"))
    throw Error(Remedy::command_line, "DATABASE must be the path of a SQLite file, or a postgresql:// URL");
  return std::filesystem::weakly_canonical(std::filesystem::absolute(std::filesystem::path(folder) / typed));
}

bool holds_password(const std::string& typed) {
  return postgres::is_address(typed) && postgres::holds_password(typed);
}

std::unique_ptr<Database> open_database(const std::string& address, const DatabaseOptions& options) {
  return postgres::is_address(address) ? postgres::open(address, options) : sqlite::open(address, options);
}

}  // namespace packmule
