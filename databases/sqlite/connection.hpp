#pragma once

#include <sqlite3.h>

#include <chrono>
#include <memory>
#include <string>

#include "model/rows.hpp"
#include "model/world.hpp"

namespace packmule::sqlite {

class Connection;

class Statement {
 public:
  Statement(Connection& connection, std::string_view sql);

  /// Parameters count from 1. The value's bytes must last until the statement has run.
  void bind(int parameter, Value value);
  void bind_all(Row values) {
    for (size_t i = 0; i < values.size(); ++i) bind(static_cast<int>(i + 1), values[i]);
  }
  /// Whether there is another row. At the end, the statement is ready to run again.
  bool step();
  void run() { step(); }
  /// Runs a write, and returns false if a constraint refused it.
  bool try_run();
  void reset() { sqlite3_reset(handle_.get()); }

  int width() const { return sqlite3_column_count(handle_.get()); }
  /// Columns count from 0. The bytes last until the next step.
  Value value(int column) const;
  int64_t integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }
  std::string text(int column) const;
  /// Copies the first columns into `row`, which is one of `rows`.
  void copy_to(Rows& rows, std::span<Value> row) const;

 private:
  friend class Connection;
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  void bind_copy(int parameter, Value value, sqlite3_destructor_type keep = SQLITE_TRANSIENT);
  [[noreturn]] void fail();

  Connection* connection_;
  std::unique_ptr<sqlite3_stmt, Finalize> handle_;
};

inline Value to_value(Value value) { return value; }
inline Value to_value(std::string_view text) { return Value::text(text); }
Value to_value(std::integral auto number) { return Value::integer(static_cast<int64_t>(number)); }

class Connection {
 public:
  Connection(std::string path, bool create, Duration busy_timeout);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  sqlite3* handle() const { return handle_.get(); }
  const std::string& path() const { return path_; }

  /// One statement, with copies of its parameters.
  Statement query(std::string_view sql, const auto&... parameters) {
    Statement statement(*this, sql);
    [[maybe_unused]] int next = 0;
    (statement.bind_copy(++next, to_value(parameters)), ...);
    return statement;
  }
  void execute(std::string_view sql, const auto&... parameters) { query(sql, parameters...).run(); }
  /// For a statement that sorts a whole table.
  void execute_sorting(std::string_view sql);
  void size_cache();
  bool any(std::string_view sql, const auto&... parameters) { return query(sql, parameters...).step(); }
  /// The first column of the first row, or 0.
  int64_t integer(std::string_view sql, const auto&... parameters) {
    auto statement = query(sql, parameters...);
    return statement.step() ? statement.integer(0) : 0;
  }

  void configure(int option, bool on);
  /// SQLite's words for the last failure.
  std::string message() const { return sqlite3_errmsg(handle()); }
  /// The last failure, with its remedy.
  Error error() const;

 private:
  struct Close {
    void operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
  };
  static int wait_while_busy(void* self, int tries);

  std::string path_;
  Duration busy_timeout_;
  std::chrono::steady_clock::time_point busy_since_;
  std::unique_ptr<sqlite3, Close> handle_;
};

/// A transaction that rolls back unless it is committed.
class Scope {
 public:
  enum Access { read, write };

  Scope(Connection& connection, Access access);
  Scope(Scope&& other) noexcept;
  Scope& operator=(Scope&&) = delete;
  ~Scope();

  void commit();

 private:
  Connection* connection_;
};

}  // namespace packmule::sqlite
