#include "tests/support/sql.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "model/text.hpp"
#include "tests/support/sql_driver.hpp"

namespace packmule::test {
namespace {

std::string literal(const Cell& cell) {
  switch (cell.kind) {
    case Cell::Kind::exact_number: return cell.bytes;
    case Cell::Kind::real: {
      const auto digits = fmt::format("{}", cell.real);
      return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
    }
    case Cell::Kind::text: return "'" + cell.bytes + "'";
    case Cell::Kind::blob: return "x'" + hex(cell.bytes) + "'";
    default: return "NULL";
  }
}

}  // namespace

void fail_in(const std::string& sql, const std::string& reason) {
  throw std::runtime_error(fmt::format("{}, in: {}", reason, sql));
}

Sql::Sql(const std::string& database)
    : engine_(database.starts_with("postgresql://") ? Engine::postgres : Engine::sqlite),
      driver_(engine_ == Engine::postgres ? drive_postgres(database) : drive_sqlite(database)) {}

Sql::Sql(Sql&&) noexcept = default;
Sql& Sql::operator=(Sql&&) noexcept = default;
Sql::~Sql() = default;

bool Sql::attempt(const std::string& statements) { return !driver_->execute(statements); }

void Sql::operator()(const std::string& statements) {
  if (const auto refusal = driver_->execute(statements)) fail_in(statements, *refusal);
}

Lines Sql::rows(const std::string& query) {
  Lines lines;
  for (const auto& row : driver_->select(query)) {
    Lines literals;
    for (const auto& cell : row) literals.push_back(literal(cell));
    lines.push_back(join(literals, "|"));
  }
  return lines;
}

std::string Sql::text(const std::string& query) {
  const auto found = driver_->select(query);
  if (found.empty()) fail_in(query, "no row");
  return found[0].at(0).bytes;
}

sqlite3* Sql::handle() const { return driver_->handle(); }

}  // namespace packmule::test
