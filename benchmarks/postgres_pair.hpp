#pragma once

#include "benchmarks/servers.hpp"

namespace packmule::bench {

/// A PostgreSQL parent that publishes these tables, and a child that has joined. Neither has made a pass.
class PostgresPair : public Sites {
 public:
  /// The parent starts with a copy of `original`. The child has a database at `target`, or with none, a file.
  PostgresPair(const ServerDatabase& original, const Words& tables, const PostgresServer* target);

  const ServerDatabase& source() const { return source_; }
  /// Throws for a SQLite child.
  const ServerDatabase& copy() const { return copy_.value(); }
  Sql connect(const std::string& site) const;

 private:
  std::string childs_address() const { return copy_ ? copy_->url() : path("north.db").string(); }

  ServerDatabase source_;
  std::optional<ServerDatabase> copy_;
};

}  // namespace packmule::bench
