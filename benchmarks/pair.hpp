#pragma once

#include "benchmarks/database.hpp"
#include "tests/support/office.hpp"

namespace packmule::bench {

using test::Words;

constexpr const char* parent = "hq";
constexpr const char* child = "north";
/// Names the peer's database, which is no site's.
constexpr const char* peer = "peer";

struct Pass {
  double seconds;
  double peak_memory;
};

/// A parent that publishes one table, and a child that has joined. Neither has made a pass.
class Pair : public test::Office {
 public:
  /// The parent starts with a copy of the database `original`.
  Pair(const std::filesystem::path& original, std::string table, const std::string& via = "drop");

  std::filesystem::path file(const std::string& name) const { return path(name + ".db"); }
  /// Makes the database `name` a copy of `original`.
  void copy_in(const std::filesystem::path& original, const std::string& name) const;

  /// Passes by the folder until all is delivered and confirmed.
  void settle() const;
  /// Throws unless the pass exits with `code`.
  Pass time_pass(const std::string& site, int code = 0) const;
  /// The size of the messages that wait in the folder.
  double bytes_waiting() const;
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

/// Throws, with all that the program printed, unless it exited with `code`.
void require_exit(std::string_view program, const test::Outcome& outcome, int code = 0);

}  // namespace packmule::bench
