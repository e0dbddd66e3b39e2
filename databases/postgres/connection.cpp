#include "databases/postgres/connection.hpp"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>

#include "databases/database.hpp"

namespace packmule::postgres {
namespace {

// An extension's schema is searched so that its types have their own operators.
constexpr auto pin_settings = R"(
    SELECT pg_catalog.set_config(name, value, false) FROM (VALUES
      ('datestyle', 'ISO, YMD'), ('timezone', 'UTC'), ('intervalstyle', 'postgres'), ('extra_float_digits', '3'),
      ('bytea_output', 'hex'), ('lc_monetary', 'C'), ('lc_numeric', 'C'), ('lc_time', 'C'), ('xmloption', 'content'), ('array_nulls', 'on'),
      ('standard_conforming_strings', 'on'), ('transform_null_equals', 'off'), ('quote_all_identifiers', 'off'),
      ('row_security', 'off'), ('client_min_messages', 'error'), ('jit', 'off'), ('cursor_tuple_fraction', '1'), ('work_mem', '64MB'),
      ('default_transaction_read_only', 'off'), ('default_transaction_isolation', 'read committed'),
      ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_session_timeout', '0'),
      ('idle_in_transaction_session_timeout', '0'), ('lock_timeout', $1),
      ('synchronous_commit', pg_catalog.replace(pg_catalog.current_setting('synchronous_commit'), 'off', 'on')),
      ('client_encoding', CASE pg_catalog.getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END),
      ('search_path', (SELECT pg_catalog.concat_ws(', ', 'public', pg_catalog.string_agg(DISTINCT extnamespace::regnamespace::text, ', '))
                       FROM pg_catalog.pg_extension WHERE extnamespace <> 'pg_catalog'::regnamespace))
    ) AS pinned (name, value) WHERE pg_catalog.current_setting(name, true) IS NOT NULL)";

bool starts_with_any(const std::string& state, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return state.starts_with(start); });
}

std::string field(const PGresult* result, int code) {
  const char* text = PQresultErrorField(result, code);
  return text == nullptr ? "" : text;
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

}  // namespace

Parameter Parameter::binary(std::string bytes) {
  Parameter parameter(std::move(bytes));
  parameter.is_binary = true;
  return parameter;
}

std::optional<Bytes> Cells::bytes(size_t column) const {
  const auto at = static_cast<int>(column);
  if (PQgetisnull(result_, row_, at) != 0) return std::nullopt;
  return Bytes(PQgetvalue(result_, row_, at), static_cast<size_t>(PQgetlength(result_, row_, at)));
}

int64_t Cells::integer(size_t column) const {
  const Bytes digits = bytes(column).value_or("0");
  int64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::vector<std::string> Cells::list(size_t column) const {
  return nlohmann::json::parse(bytes(column).value_or("[]"));
}

Result::Result(PGresult* result) : result_(result, PQclear) {
  for (int row = 0; row < PQntuples(result); ++row) rows_.emplace_back(result, row);
}

std::string Result::command() const { return PQcmdStatus(result_.get()); }

// Bad data, a constraint, a value too large for an index, a trigger's exception, and a changed identity
// column.
bool Refusal::is_about_a_row() const { return starts_with_any(state_, {"22", "23", "54", "P0", "428C9"}); }

void Connection::connect() {
  const std::array<const char*, 7> keywords = {"fallback_application_name", "connect_timeout",
                                               "keepalives_idle",           "keepalives_interval",
                                               "keepalives_count",          "dbname"};
  const std::array<const char*, 7> values = {"packmule", "20", "60", "10", "6", address_.c_str()};
  Handle handle(PQconnectdbParams(keywords.data(), values.data(), 1), PQfinish);
  if (PQstatus(handle.get()) != CONNECTION_OK) {
    const auto reason = first_line(PQerrorMessage(handle.get()));
    const auto cause = fmt::format("cannot reach {}: {}", address_, reason);
    const bool is_passing = std::ranges::any_of(
        std::array{"too many", "connection slots", "the database system is", "closed the connection"},
        [&](const char* words) { return reason.contains(words); });
    if (is_passing || reason.contains("Connection refused") ||
        PQpingParams(keywords.data(), values.data(), 1) != PQPING_OK)
      throw Error(Remedy::try_later, cause, "Nothing is lost. Run again when the server is up.");
    throw Error(Remedy::person, cause,
                "Nothing was changed. Check the URL, which a site keeps in its site.toml. A password goes in "
                "~/.pgpass.");
  }
  PQsetNoticeProcessor(handle.get(), [](void*, const char*) {}, nullptr);
  handle_ = std::move(handle);
  prepared_.clear();
  is_stale_ = false;
  pin();
}

void Connection::pin() {
  query(pin_settings, {std::max<int64_t>(std::chrono::milliseconds(busy_timeout_).count(), 1)});
}

PGconn* Connection::ready() {
  if (std::exchange(is_pending_, false)) finish();
  if (!handle_ && in_transaction_)
    throw Error(Remedy::try_later, address_ + ": the connection was lost", "Nothing is lost. Run again.");
  if (handle_ && !in_transaction_) {
    // Two reads: the server's last words, and then the end of the stream.
    const bool is_open = PQconsumeInput(handle_.get()) != 0 && PQisBusy(handle_.get()) == 0 &&
                         PQconsumeInput(handle_.get()) != 0;
    if (is_stale_ || !is_open || PQtransactionStatus(handle_.get()) != PQTRANS_IDLE) handle_.reset();
  }
  if (!handle_) connect();
  return handle_.get();
}

int Connection::server_version() { return PQserverVersion(ready()); }

void Connection::fail(const PGresult* result) {
  const auto state = field(result, PG_DIAG_SQLSTATE);
  const auto cause =
      state.empty() ? first_line(PQerrorMessage(handle_.get())) : field(result, PG_DIAG_MESSAGE_PRIMARY);
  const auto about_database = fmt::format("{}: {}", address_, cause);
  if (state.empty() || PQstatus(handle_.get()) != CONNECTION_OK) handle_.reset();
  // The server may still be reading the slot for an agent that was killed.
  if (state == "55006") std::this_thread::sleep_for(std::chrono::milliseconds(busy_timeout_) / 8);
  if (state.starts_with("40") || state == "55006") throw Interrupted(about_database);
  if (!handle_ || starts_with_any(state, {"08", "53", "57", "58", "55P03"}))
    throw Error(Remedy::try_later, about_database, "Nothing is lost. Run again when the server is ready.");
  if (starts_with_any(state, {"25", "55", "XX"}))
    throw Error(Remedy::person, about_database, "To see what is missing: packmule check");
  const bool names_dependants = starts_with_any(state, {"0A", "2B"});
  refuse({state, cause,
          state == "42501"   ? "To see what is missing: packmule check"
          : names_dependants ? field(result, PG_DIAG_MESSAGE_DETAIL)
                             : ""});
}

void Connection::refuse(const Refusal& refusal) {
  if (!is_hopeful_ || !refusal.is_about_a_row()) throw refusal;
  needs_care_ = true;
  throw Interrupted(refusal.what());
}

void Connection::start(const std::string& sql, const Parameters& parameters, const char* prepared_as) {
  std::vector<const char*> values;
  std::vector<int> sizes;
  std::vector<int> formats;
  for (const Parameter& parameter : parameters) {
    values.push_back(parameter.bytes.c_str());
    sizes.push_back(static_cast<int>(parameter.bytes.size()));
    formats.push_back(parameter.is_binary ? 1 : 0);
  }
  const auto count = static_cast<int>(parameters.size());
  const int sent = prepared_as != nullptr
                       ? PQsendQueryPrepared(handle_.get(), prepared_as, count, values.data(), sizes.data(),
                                             formats.data(), 0)
                       : PQsendQueryParams(ready(), sql.c_str(), count, nullptr, values.data(), sizes.data(),
                                           formats.data(), 0);
  if (sent == 0) fail(nullptr);
}

Result Connection::finish() {
  PGresult* first = PQgetResult(handle_.get());
  Result result(first);
  const ExecStatusType status = PQresultStatus(first);
  if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_SINGLE_TUPLE) return result;
  while (PGresult* more = PQgetResult(handle_.get())) PQclear(more);
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) fail(first);
  return result;
}

Result Connection::query(const std::string& sql, const Parameters& parameters) {
  start(sql, parameters);
  return finish();
}

Result Connection::query_often(const char* sql, const Parameters& parameters) {
  PGconn* handle = ready();
  if (!prepared_.contains(sql)) {
    const auto name = fmt::format("often_{}", prepared_.size());
    if (PQsendPrepare(handle, name.c_str(), sql, 0, nullptr) == 0) fail(nullptr);
    finish();
    prepared_[sql] = name;
  }
  start({}, parameters, prepared_[sql].c_str());
  return finish();
}

void Connection::each(const std::string& sql, const Parameters& parameters,
                      const std::function<void(const Cells&)>& visit) {
  start(sql, parameters);
  PQsetSingleRowMode(handle_.get());
  for (Result row = finish(); !row.empty(); row = finish()) visit(row.first());
}

void Connection::copy_out(const std::string& sql, const std::function<void(Bytes)>& visit) {
  query(sql);
  char* buffer = nullptr;
  for (int size = 0; (size = PQgetCopyData(handle_.get(), &buffer, 0)) >= 0;) {
    const std::unique_ptr<char, void (*)(void*)> row(buffer, PQfreemem);
    visit({buffer, static_cast<size_t>(size)});
  }
  finish();
}

void Connection::send(const std::string& sql, const Parameters& parameters) {
  start(sql, parameters);
  is_pending_ = true;
}

void Connection::copy_in(const std::string& sql, Bytes data) {
  constexpr size_t piece = 64U << 10;
  query(sql);
  for (size_t at = 0; at < data.size(); at += piece) {
    if (PQputCopyData(handle_.get(), data.data() + at, static_cast<int>(std::min(piece, data.size() - at))) !=
        1)
      break;
  }
  PQputCopyEnd(handle_.get(), nullptr);  // Its result tells of any failure.
  is_pending_ = true;
}

std::optional<Refusal> Connection::attempt(const std::function<void()>& work) {
  if (is_hopeful_) {
    work();
    return std::nullopt;
  }
  auto refusal = attempt_anything(work);
  if (refusal && !refusal->is_about_a_row()) refuse(*refusal);
  return refusal;
}

std::optional<Refusal> Connection::attempt_anything(const std::function<void()>& work) {
  if (in_transaction_) query("SAVEPOINT attempt");
  const bool was_hopeful = std::exchange(is_hopeful_, false);
  std::optional<Refusal> outcome;
  try {
    work();
    ready();
  } catch (const Refusal& refusal) {
    outcome = refusal;
    if (in_transaction_) query("ROLLBACK TO attempt");
  }
  is_hopeful_ = was_hopeful;
  if (in_transaction_) send("RELEASE attempt");
  return outcome;
}

void Connection::lend(const std::function<void()>& work) {
  renew();
  work();
  for (const char* setting : {"SESSION AUTHORIZATION", "ROLE", "ALL"})
    query(fmt::format("RESET {}", setting));
  pin();
}

Scope::Scope(Connection& connection, Access access) : connection_(&connection), access_(access) {
  ensure(!connection.in_transaction_, "one transaction is open at a time");
  connection.query(access == snapshot ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" : "BEGIN");
  connection.in_transaction_ = true;
  connection.is_hopeful_ = access == hopeful_write && !connection.needs_care_;
}

Scope::Scope(Scope&& other) noexcept
    : connection_(std::exchange(other.connection_, nullptr)), access_(other.access_) {}

Scope::~Scope() {
  if (connection_ == nullptr) return;
  connection_->in_transaction_ = connection_->is_hopeful_ = false;
  auto& handle = connection_->handle_;
  const bool is_pending = std::exchange(connection_->is_pending_, false);
  if (!handle) return;
  const auto drain = [&] {
    while (PGresult* result = PQgetResult(handle.get())) PQclear(result);
  };
  if (is_pending) drain();
  // In the middle of a long result, hanging up is the quick way out.
  if (PQtransactionStatus(handle.get()) == PQTRANS_ACTIVE || PQsendQuery(handle.get(), "ROLLBACK") == 0)
    handle.reset();
  if (handle) drain();
}

void Scope::commit() {
  PGresult* outcome = PQexec(connection_->ready(), "COMMIT");
  const Result result(outcome);
  if (PQresultStatus(outcome) != PGRES_COMMAND_OK) connection_->fail(outcome);
  ensure(result.command() == "COMMIT", "a transaction that has failed is not committed");
  connection_->in_transaction_ = connection_->is_hopeful_ = false;
  if (access_ == hopeful_write) connection_->needs_care_ = false;
  connection_ = nullptr;
}

}  // namespace packmule::postgres
