#pragma once

#include "benchmarks/database.hpp"
#include "benchmarks/sites.hpp"

namespace packmule::bench {

/// A parent that publishes one table, and a child that has joined. Neither has made a pass.
class Pair : public Sites {
 public:
  /// The parent starts with a copy of the database `original`.
  Pair(const std::filesystem::path& original, std::string table, const std::string& via = "drop");

  std::filesystem::path file(const std::string& name) const { return path(name + ".db"); }
  /// Makes the database `name` a copy of `original`.
  void copy_in(const std::filesystem::path& original, const std::string& name) const;

  /// Throws unless the database `name` holds what the parent's does.
  void require_level(const std::string& name) const { require_equal(file(parent), file(name), table_); }

 private:
  std::string table_;
};

/// A copy of all of a pair's files, so that each round starts alike. No database may be open.
class Checkpoint {
 public:
  explicit Checkpoint(const Pair& pair);

  /// To the same place, since a site knows its database and its folder by their full paths.
  void restore() const;

 private:
  std::filesystem::path home_;
  test::Scratch copy_;
};

}  // namespace packmule::bench
