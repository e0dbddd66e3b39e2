#include "tests/support/postgres_server.hpp"

#include <libpq-fe.h>

#include <csignal>

#include "tests/support/server.hpp"
#include "tests/support/sql.hpp"

namespace packmule::test {
namespace fs = std::filesystem;
namespace {

// With mmap, all that a killed server shared lies in its own folder.
constexpr const char* postgresql_conf = R"(
listen_addresses = '{}'
port = {}
unix_socket_directories = ''
dynamic_shared_memory_type = mmap
wal_level = logical
max_replication_slots = 64
max_wal_senders = 32
max_wal_size = 1GB
shared_buffers = 32MB
fsync = off
full_page_writes = off
jit = off
{}
)";

fs::path find_programs() {
  if (const char* given = std::getenv("PACKMULE_POSTGRES_BIN")) return given;
  const auto answer = run({{"pg_config", "--bindir"}}).out;
  fs::path found = answer.substr(0, answer.find('\n'));
  if (!found.empty() && fs::exists(found / "initdb")) return found;
  found.clear();
  std::error_code absent;
  for (const auto& version : fs::directory_iterator("/usr/lib/postgresql", absent)) {
    if (fs::exists(version.path() / "bin/initdb")) found = std::max(found, version.path() / "bin");
  }
  if (found.empty())
    throw std::runtime_error("found no initdb: install PostgreSQL, or set PACKMULE_POSTGRES_BIN");
  return found;
}

/// A cluster as initdb leaves it. That takes a second and a copy far less, so it is kept beside the program.
fs::path new_cluster() {
  const auto program = postgres_program("postgres");
  const auto build = fs::path(PACKMULE_PROGRAM).parent_path();
  const auto version =
      fmt::format("{} {}", program.native(), fs::last_write_time(program).time_since_epoch().count());
  auto kept = build / fmt::format("postgres-cluster-{:x}", std::hash<std::string>()(version));
  if (fs::exists(kept)) return kept;

  const Scratch home(Scratch::in_memory());
  give_to_unprivileged(home.path());
  const auto outcome = run({.words = {postgres_program("initdb"), "--no-sync", "--auth=trust",
                                      "--username=postgres", "--encoding=UTF8", "--locale=C", "data"},
                            .folder = home.path(),
                            .unprivileged = true});
  if (outcome.code != 0) throw std::runtime_error("initdb failed: " + outcome.err);
  const Scratch draft(build);
  fs::copy(home / "data", draft / "data", fs::copy_options::recursive);
  std::error_code another_was_first;
  fs::rename(draft / "data", kept, another_was_first);
  return kept;
}

}  // namespace

fs::path postgres_program(const std::string& name) {
  static const auto folder = find_programs();
  return folder / name;
}

PostgresServer::PostgresServer(std::string_view settings, const fs::path& within) : home_(within) {
  fs::copy(new_cluster(), data_folder(), fs::copy_options::recursive);
  const auto conf = data_folder() / "postgresql.conf";
  save(conf, contents(conf) + fmt::format(postgresql_conf, server_host, port(), settings));
  give_to_unprivileged(home_.path());
  start();
  Sql{superuser_url()}(fmt::format(
      "CREATE ROLE {0} LOGIN REPLICATION; GRANT SET ON PARAMETER session_replication_role TO {0}", role));
}

// Unlike a kill, this frees the server's System V segment.
PostgresServer::~PostgresServer() { end_by(SIGQUIT); }

PostgresServer& PostgresServer::shared() {
  static PostgresServer server;
  return server;
}

std::string PostgresServer::create_database(const std::string& name, const std::string& options) const {
  Sql{superuser_url()}(
      fmt::format(R"(CREATE DATABASE "{}" TEMPLATE template0 STRATEGY file_copy {})", name, options));
  Sql{superuser_url(name)}(fmt::format(
      R"(GRANT CREATE ON DATABASE "{0}" TO {1}; GRANT CREATE ON SCHEMA public TO {1})", name, role));
  return url(name);
}

void PostgresServer::copy_database(const std::string& original, const std::string& copy) const {
  Sql superuser(superuser_url());
  superuser(fmt::format(R"(CREATE DATABASE "{}" TEMPLATE "{}" STRATEGY file_copy)", copy, original));
  superuser(fmt::format(R"(GRANT CREATE ON DATABASE "{}" TO {})", copy, role));
}

void PostgresServer::drop_database(const std::string& name) const {
  Sql superuser(superuser_url());
  // FORCE would refuse a database whose slot is being read.
  await_condition("nobody is connected to " + name, [&] {
    return superuser
        .rows(
            fmt::format("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{}'", name))
        .empty();
  });
  superuser(fmt::format(R"(DROP DATABASE "{}" (FORCE))", name));
}

std::string PostgresServer::url(const std::string& database, const std::string& user) const {
  return fmt::format("postgresql://{}@{}:{}/{}", user, server_host, port(), database);
}

void PostgresServer::kill() {
  if (process_) process_->kill_with_descendants();
  process_.reset();
}

void PostgresServer::stop() { end_by(SIGINT); }

void PostgresServer::end_by(int signal) {
  if (!process_) return;
  process_->signal(signal);
  process_->wait();
  process_.reset();
}

void PostgresServer::start() {
  await_condition("PostgreSQL takes queries", [&] {
    if (!process_) {
      process_.emplace(Launch{.words = {postgres_program("postgres"), "-D", data_folder()},
                              .folder = home_.path(),
                              .unprivileged = true,
                              .signal_if_orphaned = SIGQUIT});
    }
    if (process_->running()) return PQping(superuser_url().c_str()) == PQPING_OK;
    const auto outcome = process_->wait();
    process_.reset();
    // The processes of a killed server take a moment to go.
    if (outcome.err.contains("is still in use")) return false;
    throw std::runtime_error(fmt::format("postgres ended with code {}: {}", outcome.code, outcome.err));
  });
}

}  // namespace packmule::test
