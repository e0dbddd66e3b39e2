#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct sqlite3;

namespace packmule::test {

/// An application's own connection to its database. Every failure throws.
class Sql {
 public:
  explicit Sql(const std::filesystem::path& file);

  /// Any number of statements.
  void operator()(const std::string& statements);
  /// False if a constraint refused one of them.
  bool attempt(const std::string& statements);
  /// A line for each row, such as `1|'a'|0.5|x'00'|NULL`, that tells every type and byte apart.
  std::vector<std::string> rows(const std::string& query);
  /// The first column of the first row, as plain text.
  std::string text(const std::string& query);
  int64_t number(const std::string& query) { return std::stoll(text(query)); }

  sqlite3* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

using Lines = std::vector<std::string>;

}  // namespace packmule::test
