// The table packmule_log, which all captured tables share, and the tokens that name places in it.
//
// A token is stored with the last entry that its scan read. Only the token leaves the database, so the
// entries may be numbered afresh whenever the log is emptied, and a database that has a token has all that
// came before it.
#pragma once

#include <map>
#include <set>

#include "databases/database.hpp"
#include "databases/sqlite/connection.hpp"

namespace packmule::sqlite {

class Capture;

/// SQLite's limit on columns, less the log's own.
constexpr size_t widest_table = 2000 - 4;

/// The column `what` of an entry: the table, what the entry tells, and whether to settle the row.
constexpr int64_t log_code(TableId table, Before before, bool settle = false) {
  return static_cast<int64_t>(table.value) * 8 + static_cast<int64_t>(before) * 2 + (settle ? 1 : 0);
}
/// An entry that says that the table may have changed unseen.
constexpr int64_t gap_code(TableId table) { return log_code(table, Before::named); }
/// True, for the log under the name `entry`, of entries of this kind.
std::string log_has(TableId table, Before before);
std::string log_column(size_t index);
/// The start of a statement that gives `what` and this many values.
std::string log_insert(size_t width);

bool has_log(Connection& connection);
/// Any token that is left then names the start of the log.
void create_log(Connection& connection);
void widen_log(Connection& connection, size_t width);

/// Moves the values of a table's entries to where a new form of the table has their columns.
void rearrange_log(Connection& connection, const Table& from, const Table& to);

void log_gap(Connection& connection, TableId table);

/// The entries after a token, as a transaction or a snapshot sees them.
class UndoLog {
 public:
  /// Throws if the log does not have the token.
  UndoLog(Connection& connection, Capture& capture, Token after);

  int64_t start() const { return start_; }
  int64_t end() const;
  /// Passes over rows that have NULL in their key, and returns the tables that have such rows.
  std::set<TableId> read(const std::function<void(const LogEntry&)>& visit);
  /// Of what has been read.
  const std::map<TableId, Gap>& gaps() const { return gaps_; }
  void append(const LogEntry& entry);

 private:
  Connection& connection_;
  Capture& capture_;
  int64_t start_;
  std::map<TableId, Gap> gaps_;
  std::map<size_t, Statement> appends_;  // By width.
};

int64_t last_entry(Connection& connection);
bool has_entry_after(Connection& connection, TableId table, int64_t entry);
/// Whether the application has inserted or updated rows of the table since the log was trimmed.
bool logs_writes_to(Connection& connection, TableId table);

std::vector<Token> read_tokens(Connection& connection);
/// Throws `OutOfStep` if the database lacks it.
void require_token(Connection& connection, Token token);
void add_token(Connection& connection, Token token, int64_t last_entry);
/// Leaves no entry, and only this token.
void empty_log(Connection& connection, Token token);
void trim_log(Connection& connection, Token token);

}  // namespace packmule::sqlite
