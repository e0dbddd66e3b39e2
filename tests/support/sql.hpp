#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct sqlite3;

namespace packmule::test {

enum class Engine { sqlite, postgres };

using Lines = std::vector<std::string>;

class SqlDriver;

/// An application's own connection to its database. Every failure throws.
class Sql {
 public:
  /// A SQLite file or a postgresql:// URL.
  explicit Sql(const std::string& database);
  Sql(Sql&&) noexcept;
  Sql& operator=(Sql&&) noexcept;
  ~Sql();

  Engine engine() const { return engine_; }

  /// Any number of statements. Without a BEGIN, SQLite commits each and PostgreSQL commits all as one.
  void operator()(const std::string& statements);
  /// False if a constraint or a trigger refused one of them. That spoils an open transaction of PostgreSQL's.
  bool attempt(const std::string& statements);
  /// A line for each row, such as `1|'a'|0.5|x'00'|NULL`, that tells every type and byte apart. Of
  /// PostgreSQL's other types, a boolean is 1 or 0, a numeric has its own digits, and the rest are text.
  Lines rows(const std::string& query);
  /// The first column of the first row, as plain text.
  std::string text(const std::string& query);
  int64_t number(const std::string& query) { return std::stoll(text(query)); }

  /// Null for PostgreSQL.
  sqlite3* handle() const;

 private:
  Engine engine_;
  std::unique_ptr<SqlDriver> driver_;
};

}  // namespace packmule::test
