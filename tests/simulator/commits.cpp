#include "tests/simulator/commits.hpp"

#include <libpq-fe.h>
#include <lmdb.h>
#include <sqlite3.h>

#include <memory>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace packmule::test {
namespace {

thread_local std::function<void(Moment)> current_hook;

void reach(Moment moment) {
  if (auto hook = std::exchange(current_hook, {})) {
    hook(moment);
    current_hook = std::move(hook);
  }
}

/// Only then is a kill all that a power cut can do to the queue.
void require_syncs(MDB_txn* transaction) {
  unsigned flags = 0;
  mdb_env_get_flags(mdb_txn_env(transaction), &flags);
  if ((flags & (MDB_NOSYNC | MDB_NOMETASYNC | MDB_MAPASYNC)) != 0)
    throw std::logic_error("a commit to the queue is not synced");
}

}  // namespace

CommitHook::CommitHook(std::function<void(Moment)> hook) { current_hook = std::move(hook); }
CommitHook::~CommitHook() { current_hook = {}; }

extern "C" {

int __real_mdb_txn_commit(MDB_txn* transaction);
int __real_sqlite3_step(sqlite3_stmt* statement);
PGresult* __real_PQexec(PGconn* connection, const char* statement);

int __wrap_mdb_txn_commit(MDB_txn* transaction) {
  try {
    require_syncs(transaction);
    reach(Moment::before_commit);
  } catch (...) {
    mdb_txn_abort(transaction);
    throw;
  }
  const int code = __real_mdb_txn_commit(transaction);
  reach(Moment::after_store_commit);
  return code;
}

int __wrap_sqlite3_step(sqlite3_stmt* statement) {
  if (!current_hook || sqlite3_sql(statement) != std::string_view("COMMIT"))
    return __real_sqlite3_step(statement);
  reach(Moment::before_commit);
  const int code = __real_sqlite3_step(statement);
  reach(Moment::after_database_commit);
  return code;
}

PGresult* __wrap_PQexec(PGconn* connection, const char* statement) {
  if (statement != std::string_view("COMMIT")) return __real_PQexec(connection, statement);
  reach(Moment::before_commit);
  std::unique_ptr<PGresult, void (*)(PGresult*)> result(__real_PQexec(connection, statement), PQclear);
  reach(Moment::after_database_commit);
  return result.release();
}
}

}  // namespace packmule::test
