#pragma once

#include "tests/support/process.hpp"
#include "tests/support/relay.hpp"
#include "tests/support/scratch.hpp"

namespace packmule::test {

/// One of PostgreSQL's programs, such as `pgbench`. They lie in $PACKMULE_POSTGRES_BIN if that is set.
std::filesystem::path postgres_program(const std::string& name);

/// A real PostgreSQL server on a free loopback port, run by an ordinary user. It is up once it is made, and
/// ends with the thread that started it at the latest.
class PostgresServer {
 public:
  /// No superuser. It has what docs/postgresql.md asks for, and may create tables in `public`.
  static constexpr const char* role = "shop";

  /// `settings` are more lines for postgresql.conf. For a durable server, pass `durable` and a folder on a
  /// disk.
  explicit PostgresServer(std::string_view settings = {},
                          const std::filesystem::path& within = Scratch::in_memory());
  static constexpr const char* durable = "fsync = on\nfull_page_writes = on\n";
  PostgresServer(const PostgresServer&) = delete;
  PostgresServer& operator=(const PostgresServer&) = delete;
  ~PostgresServer();

  /// One for the whole process, for those who neither stop it nor change its settings or its role.
  static PostgresServer& shared();

  /// Returns its `url`. `options` are those of CREATE DATABASE.
  std::string create_database(const std::string& name, const std::string& options = {}) const;
  /// All but its slots. Nobody may be connected to the original.
  void copy_database(const std::string& original, const std::string& copy) const;
  /// With its slots, whoever is connected.
  void drop_database(const std::string& name) const;

  std::string url(const std::string& database, const std::string& user = role) const;
  std::string superuser_url(const std::string& database = "postgres") const {
    return url(database, "postgres");
  }
  int port() const { return reservation_.port(); }
  /// Where postgresql.conf and pg_hba.conf lie.
  std::filesystem::path data_folder() const { return home_ / "data"; }

  /// As by a crash: no checkpoint, and no goodbye to any client.
  void kill();
  /// A clean, fast shutdown.
  void stop();
  /// On the same port, with the same data. Returns once it takes queries.
  void start();

 private:
  void end_by(int signal);

  Scratch home_;
  Relay reservation_{1};
  std::optional<Process> process_;
};

}  // namespace packmule::test
