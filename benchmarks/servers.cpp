#include "benchmarks/servers.hpp"

#include <fmt/core.h>

namespace packmule::bench {
namespace {

// The last line lets a subscription's worker start as soon as it is enabled.
constexpr const char* tuning = R"(
synchronous_commit = on
shared_buffers = 512MB
maintenance_work_mem = 256MB
max_wal_size = 8GB
checkpoint_timeout = 1h
autovacuum = off
wal_retrieve_retry_interval = 10ms
)";

PostgresServer start_server() {
  return PostgresServer(fmt::format("{}{}", PostgresServer::durable, tuning),
                        std::filesystem::temp_directory_path());
}

std::string summary_of(const ServerDatabase& database, const std::string& table) {
  return database.connect().text(
      fmt::format("SELECT format('%s rows with the checksum %s, and %s indexes', count(*), "
                  "sum(hashtextextended(t::text, 0)),"
                  " (SELECT count(*) FROM pg_index WHERE indrelid = '{0}'::regclass)) FROM {0} AS t",
                  table));
}

}  // namespace

Servers::Servers() : source(start_server()), target(start_server()) {}

void Servers::checkpoint() const {
  for (const PostgresServer* server : {&source, &target}) Sql{server->superuser_url()}("CHECKPOINT");
}

ServerDatabase::ServerDatabase(const PostgresServer& server, std::string name)
    : server_(server), name_(std::move(name)) {
  server_.create_database(name_);
}

ServerDatabase::ServerDatabase(const ServerDatabase& original, std::string name)
    : server_(original.server_), name_(std::move(name)) {
  Sql superuser(server_.superuser_url());
  superuser(fmt::format("CREATE DATABASE {} TEMPLATE {} STRATEGY file_copy", name_, original.name_));
  superuser(fmt::format("GRANT CREATE ON DATABASE {} TO {}", name_, PostgresServer::role));
}

std::vector<pid_t> ServerDatabase::agents_backends() const {
  const auto query = fmt::format(
      "SELECT pid FROM pg_stat_activity WHERE datname = '{}' AND application_name = 'packmule'", name_);
  std::vector<pid_t> ids;
  for (const auto& id : Sql(server_.superuser_url()).rows(query)) ids.push_back(std::stoi(id));
  if (ids.empty()) throw std::runtime_error("no agent is connected to " + url());
  return ids;
}

void dump_and_restore(const ServerDatabase& source, const ServerDatabase& copy) {
  const char* pipe =
      R"("$1" --no-privileges "$2" | "$3" -Xq --single-transaction -v ON_ERROR_STOP=1 -f - "$4")";
  require_exit("pg_dump | psql", test::run({{"sh", "-c", pipe, "sh", test::postgres_program("pg_dump"),
                                             source.url(), test::postgres_program("psql"), copy.url()}}));
}

void require_equal(const ServerDatabase& source, const ServerDatabase& copy, const Words& tables) {
  for (const auto& table : tables) {
    const auto wanted = summary_of(source, table);
    const auto found = summary_of(copy, table);
    if (found != wanted)
      throw std::runtime_error(fmt::format("{} has {} at {}, not {}", table, found, copy.url(), wanted));
  }
}

}  // namespace packmule::bench
