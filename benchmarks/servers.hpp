// PostgreSQL, as the application and the peers use it.
#pragma once

#include "benchmarks/database.hpp"
#include "benchmarks/sites.hpp"
#include "tests/support/postgres_server.hpp"

namespace packmule::bench {

using test::PostgresServer;

/// Two durable servers on the disk of the scratch folders, with the same settings.
struct Servers {
  Servers();

  /// So that what is timed next inherits no dirty page.
  void checkpoint() const;

  PostgresServer source;
  PostgresServer target;
};

/// A database that is dropped with this.
class ServerDatabase {
 public:
  /// An empty one.
  ServerDatabase(const PostgresServer& server, std::string name);
  /// A copy, on the same server. Nobody may be connected to the original.
  ServerDatabase(const ServerDatabase& original, std::string name);
  ServerDatabase(const ServerDatabase&) = delete;
  ServerDatabase& operator=(const ServerDatabase&) = delete;
  ~ServerDatabase() { server_.drop_database(name_); }

  std::string url() const { return server_.url(name_); }
  std::string superuser_url() const { return server_.superuser_url(name_); }
  Sql connect() const { return Sql(url()); }
  Sql connect_as_superuser() const { return Sql(superuser_url()); }

  /// Leaves it as autovacuum would in time.
  void vacuum() const { connect_as_superuser()("VACUUM (FREEZE, ANALYZE)"); }
  /// The server's processes for the agent that is connected to it.
  std::vector<pid_t> agents_backends() const;

 private:
  const PostgresServer& server_;
  std::string name_;
};

/// `pg_dump | psql`
void dump_and_restore(const ServerDatabase& source, const ServerDatabase& copy);

/// Throws unless these tables have the same rows and as many indexes in both.
void require_equal(const ServerDatabase& source, const ServerDatabase& copy, const Words& tables);

}  // namespace packmule::bench
