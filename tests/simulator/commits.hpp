// The linker sends the product's calls of mdb_txn_commit, sqlite3_step and PQexec through commits.cpp, so a
// simulation can act at every durable step with no switch in the product.
#pragma once

#include <functional>

namespace packmule::test {

enum class Moment { before_commit, after_store_commit, after_database_commit };

/// What a killed agent throws. The product catches only `Error`, so this unwinds it as death would: every
/// open transaction rolls back, and nothing else is done.
struct Killed {};

/// While it lasts, this thread's commits call the hook, which may throw. Commits that the hook makes do not.
class CommitHook {
 public:
  explicit CommitHook(std::function<void(Moment)> hook);
  CommitHook(const CommitHook&) = delete;
  CommitHook& operator=(const CommitHook&) = delete;
  ~CommitHook();
};

}  // namespace packmule::test
