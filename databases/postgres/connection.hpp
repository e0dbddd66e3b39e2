#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/bytes.hpp"
#include "model/error.hpp"
#include "model/world.hpp"

struct pg_conn;
struct pg_result;

namespace packmule::postgres {

struct Parameter {
  Parameter(std::string text) : bytes(std::move(text)) {}
  Parameter(std::string_view text) : bytes(text) {}
  Parameter(const char* text) : bytes(text) {}
  Parameter(std::integral auto number) : bytes(std::to_string(number)) {}
  static Parameter binary(std::string bytes);

  std::string bytes;
  bool is_binary = false;
};

using Parameters = std::vector<Parameter>;

/// One row of a result, as text. It lasts as long as the result.
class Cells {
 public:
  Cells(const pg_result* result, int row) : result_(result), row_(row) {}

  std::optional<Bytes> bytes(size_t column) const;
  /// Empty for NULL.
  std::string operator[](size_t column) const { return std::string(bytes(column).value_or("")); }
  int64_t integer(size_t column) const;
  uint64_t id(size_t column) const { return static_cast<uint64_t>(integer(column)); }
  bool is_true(size_t column) const { return bytes(column) == "t"; }
  /// From a JSON array of strings.
  std::vector<std::string> list(size_t column) const;

 private:
  const pg_result* result_;
  int row_;
};

class Result {
 public:
  explicit Result(pg_result* result);

  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }
  bool empty() const { return rows_.empty(); }
  const Cells& first() const { return rows_.at(0); }
  /// Such as "CREATE TABLE".
  std::string command() const;

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
  std::vector<Cells> rows_;
};

/// The server would not run a statement.
class Refusal : public Error {
 public:
  Refusal(std::string state, const std::string& cause, std::string advice = {})
      : Error(Remedy::hold_link, cause, std::move(advice)), state_(std::move(state)) {}

  /// The SQLSTATE.
  const std::string& state() const { return state_; }
  /// Whether the fault lies in some row, so that the statement might do without it.
  bool is_about_a_row() const;

 private:
  std::string state_;
};

/// It connects when it is first used, and again after the server has been away. Its session's settings are
/// pinned, so that every value has one text.
class Connection {
 public:
  Connection(std::string address, Duration busy_timeout)
      : address_(std::move(address)), busy_timeout_(busy_timeout) {}

  const std::string& address() const { return address_; }
  int server_version();

  /// One statement.
  Result query(const std::string& sql, const Parameters& parameters = {});
  /// The same, for a statement of fixed text that is worth planning only once.
  Result query_often(const char* sql, const Parameters& parameters = {});
  bool any(const std::string& sql, const Parameters& parameters = {}) {
    return !query(sql, parameters).empty();
  }
  /// Holds one row at a time.
  void each(const std::string& sql, const Parameters& parameters,
            const std::function<void(const Cells&)>& visit);
  /// Runs a COPY TO STDOUT.
  void copy_out(const std::string& sql, const std::function<void(Bytes row)>& visit);

  /// These two return while the server works. If it fails, the next call throws.
  void send(const std::string& sql, const Parameters& parameters = {});
  void copy_in(const std::string& sql, Bytes data);

  /// Runs statements that may be refused for a row, and undoes them if they are.
  std::optional<Refusal> attempt(const std::function<void()>& work);
  /// The same for any refusal, and with a savepoint even in a hopeful transaction.
  std::optional<Refusal> attempt_anything(const std::function<void()>& work);
  [[noreturn]] void refuse(const Refusal& refusal);
  /// Runs work that may do anything to the session. The settings are then pinned again, and the session ends
  /// with the transaction.
  void lend(const std::function<void()>& work);
  /// The settings depend on the extensions. After a new one, pin them again, or renew the session, which then
  /// happens outside any transaction.
  void pin();
  void renew() { is_stale_ = true; }

  /// Whether the transaction runs with no savepoints. A row that is refused then throws `Interrupted`, and
  /// the next transaction has them.
  bool is_hopeful() const { return is_hopeful_; }

 private:
  friend class Scope;
  using Handle = std::unique_ptr<pg_conn, void (*)(pg_conn*)>;

  /// With nothing left to hear from the server.
  pg_conn* ready();
  void connect();
  void start(const std::string& sql, const Parameters& parameters, const char* prepared_as = nullptr);
  Result finish();
  [[noreturn]] void fail(const pg_result* result);

  std::string address_;
  Duration busy_timeout_;
  Handle handle_{nullptr, nullptr};
  std::map<const char*, std::string> prepared_;
  bool is_pending_ = false;
  bool in_transaction_ = false;
  bool is_hopeful_ = false;
  bool needs_care_ = false;
  bool is_stale_ = false;
};

/// A transaction that rolls back unless it is committed.
class Scope {
 public:
  enum Access { snapshot, write, hopeful_write };

  Scope(Connection& connection, Access access);
  Scope(Scope&& other) noexcept;
  Scope& operator=(Scope&&) = delete;
  ~Scope();

  void commit();

 private:
  Connection* connection_;
  Access access_;
};

/// Runs `work` on as many of the items as it can, in as few goes. Once `patience` runs out, it blames whole
/// groups.
template <class Item>
void sift(Connection& connection, std::span<const Item> items, size_t& patience, const auto& work,
          const auto& blame) {
  if (items.empty()) return;
  const auto refusal = connection.attempt([&] { work(items); });
  if (!refusal) return;
  if (items.size() == 1 || patience == 0) {
    for (const Item& item : items) blame(item, *refusal);
    return;
  }
  --patience;
  sift(connection, items.first(items.size() / 2), patience, work, blame);
  sift(connection, items.subspan(items.size() / 2), patience, work, blame);
}

/// The same, passing over exactly the items that are refused.
template <class Item>
void sift(Connection& connection, const std::vector<Item>& items, const auto& work) {
  size_t patience = items.size();
  sift(connection, std::span(items), patience, work, [](const Item&, const Refusal&) {});
}

}  // namespace packmule::postgres
