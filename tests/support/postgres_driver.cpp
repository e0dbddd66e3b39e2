// It keeps off PQexec, which the simulator wraps to see the agent's commits.
#include <libpq-fe.h>

#include "tests/support/sql_driver.hpp"

namespace packmule::test {
namespace {

using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

enum Type : Oid {
  boolean = 16,
  bytea = 17,
  int8 = 20,
  int2 = 21,
  int4 = 23,
  float4 = 700,
  float8 = 701,
  numeric = 1700
};

/// What a test reads must not depend on the settings that it gave the database.
constexpr const char* plain_settings =
    "SET client_encoding = UTF8; SET TimeZone = UTC; SET DateStyle = 'ISO, MDY'; SET IntervalStyle = "
    "postgres;"
    "SET extra_float_digits = 3; SET bytea_output = hex; SET client_min_messages = error;"
    "SET standard_conforming_strings = on; SET array_nulls = on; SET xmloption = content";

std::string unescaped(const char* text) {
  size_t size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &size), PQfreemem);
  return {reinterpret_cast<const char*>(bytes.get()), size};
}

Cell cell_of(const PGresult* result, int row, int column) {
  if (PQgetisnull(result, row, column) != 0) return {};
  const std::string text = PQgetvalue(result, row, column);
  switch (PQftype(result, column)) {
    case boolean: return {Cell::Kind::exact_number, text == "t" ? "1" : "0"};
    case int2:
    case int4:
    case int8:
    case numeric: return {Cell::Kind::exact_number, text};
    case float4:
    case float8:
      return {text == "NaN" ? Cell::Kind::text : Cell::Kind::real, text, std::strtod(text.c_str(), nullptr)};
    case bytea: return {Cell::Kind::blob, unescaped(text.c_str())};
    default: return {Cell::Kind::text, text};
  }
}

bool has_failed(const Result& result) { return PQresultStatus(result.get()) == PGRES_FATAL_ERROR; }

/// A broken constraint, or a trigger's RAISE.
bool is_refusal(const Result& result) {
  const char* state = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
  return state != nullptr &&
         (std::string_view(state).starts_with("23") || std::string_view(state) == "P0001");
}

class PostgresDriver : public SqlDriver {
 public:
  explicit PostgresDriver(const std::string& url) : connection_(PQconnectdb(url.c_str()), PQfinish) {
    if (PQstatus(connection_.get()) != CONNECTION_OK) fail_in(url, PQerrorMessage(connection_.get()));
    if (has_failed(send(plain_settings))) fail_in(url, PQerrorMessage(connection_.get()));
  }

  std::optional<std::string> execute(const std::string& statements) override {
    const auto result = send(statements);
    if (!has_failed(result)) return std::nullopt;
    if (!is_refusal(result)) fail_in(statements, PQresultErrorMessage(result.get()));
    return PQresultErrorMessage(result.get());
  }

  std::vector<Cells> select(const std::string& query) override {
    const auto result = send(query);
    if (has_failed(result)) fail_in(query, PQresultErrorMessage(result.get()));
    std::vector<Cells> rows;
    for (int i = 0; i < PQntuples(result.get()); ++i) {
      auto& row = rows.emplace_back();
      for (int j = 0; j < PQnfields(result.get()); ++j) row.push_back(cell_of(result.get(), i, j));
    }
    return rows;
  }

 private:
  /// The result of the statement that failed, else of the last.
  Result send(const std::string& statements) {
    if (PQsendQuery(connection_.get(), statements.c_str()) == 0)
      fail_in(statements, PQerrorMessage(connection_.get()));
    Result last(nullptr, PQclear);
    while (Result next{PQgetResult(connection_.get()), PQclear}) {
      if (!last || !has_failed(last)) last = std::move(next);
    }
    return last;
  }

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
};

}  // namespace

std::unique_ptr<SqlDriver> drive_postgres(const std::string& url) {
  return std::make_unique<PostgresDriver>(url);
}

}  // namespace packmule::test
