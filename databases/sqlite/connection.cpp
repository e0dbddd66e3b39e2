#include "databases/sqlite/connection.hpp"

#include <thread>
#include <utility>

namespace packmule::sqlite {

Statement::Statement(Connection& connection, std::string_view sql) : connection_(&connection) {
  sqlite3_stmt* handle = nullptr;
  if (sqlite3_prepare_v2(connection.handle(), sql.data(), static_cast<int>(sql.size()), &handle, nullptr) !=
      SQLITE_OK) {
    throw connection.error();
  }
  handle_.reset(handle);
}

void Statement::bind(int parameter, Value value) { bind_copy(parameter, value, SQLITE_STATIC); }

void Statement::bind_copy(int parameter, Value value, sqlite3_destructor_type keep) {
  sqlite3_stmt* handle = handle_.get();
  int code = SQLITE_OK;
  switch (value.type()) {
    case Type::integer: code = sqlite3_bind_int64(handle, parameter, value.as_integer()); break;
    case Type::real: code = sqlite3_bind_double(handle, parameter, value.as_real()); break;
    case Type::text:
      code = sqlite3_bind_text64(handle, parameter, value.bytes().data(), value.bytes().size(), keep,
                                 SQLITE_UTF8);
      break;
    case Type::blob:
      code = sqlite3_bind_blob64(handle, parameter, value.bytes().data(), value.bytes().size(), keep);
      break;
    default: code = sqlite3_bind_null(handle, parameter);
  }
  if (code != SQLITE_OK) fail();
}

void Statement::fail() {
  reset();
  throw connection_->error();
}

bool Statement::step() {
  const int code = sqlite3_step(handle_.get());
  if (code == SQLITE_ROW) return true;
  if (code != SQLITE_DONE) fail();
  reset();
  return false;
}

bool Statement::try_run() {
  const int code = sqlite3_step(handle_.get());
  // A trigger's RAISE is no constraint that waiting could mend, and may have ended the transaction.
  const bool refused = (code & 0xff) == SQLITE_CONSTRAINT && code != SQLITE_CONSTRAINT_TRIGGER;
  if (code != SQLITE_DONE && !refused) fail();
  reset();
  return !refused;
}

Value Statement::value(int column) const {
  sqlite3_value* value = sqlite3_column_value(handle_.get(), column);
  const auto bytes = [value](const void* data) {
    return Bytes(static_cast<const char*>(data), static_cast<size_t>(sqlite3_value_bytes(value)));
  };
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER: return Value::integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT: return Value::real(sqlite3_value_double(value));
    case SQLITE_TEXT: {
      const unsigned char* text = sqlite3_value_text(value);
      if (text == nullptr) throw std::bad_alloc();
      return Value::text(bytes(text));
    }
    case SQLITE_BLOB: return Value::blob(bytes(sqlite3_value_blob(value)));
    default: return Value::null();
  }
}

std::string Statement::text(int column) const {
  const Value text = value(column);
  return std::string(text.has_bytes() ? text.bytes() : "");
}

void Statement::copy_to(Rows& rows, std::span<Value> row) const {
  for (size_t i = 0; i < row.size(); ++i) row[i] = rows.keep(value(static_cast<int>(i)));
}

Connection::Connection(std::string path, bool create, Duration busy_timeout)
    : path_(std::move(path)), busy_timeout_(busy_timeout) {
  // Counting memory takes a lock at every allocation. The call fails harmlessly if SQLite is already in use.
  [[maybe_unused]] static const int uncounted = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* handle = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  const int code = sqlite3_open_v2(path_.c_str(), &handle, flags, nullptr);
  handle_.reset(handle);
  if (code != SQLITE_OK) throw error();
  sqlite3_extended_result_codes(handle, 1);
  sqlite3_busy_handler(handle, wait_while_busy, this);
}

void Connection::size_cache() {
  execute("PRAGMA cache_size = -65536");
  execute("PRAGMA cache_spill = 1");  // Written pages must leave room for those that are read.
}

// A sort goes by runs as large as the cache. Small ones stay in the processor's, and let a second thread
// help.
void Connection::execute_sorting(std::string_view sql) {
  sqlite3_limit(handle_.get(), SQLITE_LIMIT_WORKER_THREADS, 2);
  execute("PRAGMA cache_size = -4000");
  execute("PRAGMA cache_spill = -65536");
  try {
    execute(sql);
  } catch (const Error&) {
    size_cache();
    throw;
  }
  size_cache();
}

// SQLite's own handler sleeps ever longer, and so never gets in between a busy application's transactions.
int Connection::wait_while_busy(void* self, int tries) {
  auto& connection = *static_cast<Connection*>(self);
  const auto now = std::chrono::steady_clock::now();
  if (tries == 0) connection.busy_since_ = now;
  std::this_thread::sleep_for(std::chrono::microseconds(std::min(50 * (tries + 1), 1000)));
  return now - connection.busy_since_ < connection.busy_timeout_ ? 1 : 0;
}

void Connection::configure(int option, bool on) { sqlite3_db_config(handle(), option, on ? 1 : 0, nullptr); }

Error Connection::error() const {
  const auto cause = fmt::format("{}: {}", path_, message());
  const int code = sqlite3_errcode(handle()) & 0xff;
  // SQLite calls it a full disk only when a page finds no space: not for a quota, a new file or the WAL's
  // index.
  if (const int why = sqlite3_system_errno(handle());
      (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && (why == ENOSPC || why == EDQUOT || why == EFBIG)) {
    errno = why;
    return system_failure("write " + path_);
  }
  switch (code) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
      return {Remedy::try_later, cause,
              "Nothing is lost. Another program is using the database: run again when it is done."};
    case SQLITE_FULL:
      return {Remedy::try_later, cause, "Nothing is lost. Make room on its disk, then run again."};
    case SQLITE_READONLY:
    case SQLITE_PERM:
      return {Remedy::person, fmt::format("{}: the database is read-only", path_),
              "Nothing is lost. Let this user write to the file and to its folder, then run again."};
    case SQLITE_CANTOPEN:
      return {Remedy::person, cause,
              "Check that the file exists, and that this user may write to it and to its folder."};
    case SQLITE_NOTADB: return {Remedy::person, cause, "Name a SQLite file that is not encrypted."};
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG: return {Remedy::hold_link, message()};
    default: return {Remedy::person, cause, "Check the disk, and the file with: PRAGMA integrity_check"};
  }
}

Scope::Scope(Connection& connection, Access access) : connection_(&connection) {
  connection.execute(access == write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Scope::Scope(Scope&& other) noexcept : connection_(std::exchange(other.connection_, nullptr)) {}

Scope::~Scope() {
  if (connection_ != nullptr) sqlite3_exec(connection_->handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Scope::commit() {
  connection_->execute("COMMIT");
  connection_ = nullptr;
}

}  // namespace packmule::sqlite
