#include "databases/database.hpp"

#include <filesystem>

#include "databases/sqlite/sqlite_database.hpp"

namespace packmule {

std::string lasting_address(const std::string& typed) {
  if (typed.empty() || typed.find("://") != std::string::npos) {
    throw Error(Remedy::command_line, "DATABASE must be the path of a SQLite file",
                "This version works with no other kind of database.");
  }
  return std::filesystem::weakly_canonical(std::filesystem::absolute(typed));
}

std::unique_ptr<Database> open_database(const std::string& address, const DatabaseOptions& options) {
  return sqlite::open(address, options);
}

}  // namespace packmule
