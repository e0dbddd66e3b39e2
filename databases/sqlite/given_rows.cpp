#include "databases/sqlite/given_rows.hpp"

#include <fmt/format.h>

#include "databases/sqlite/sql_text.hpp"

namespace packmule::sqlite {
namespace {

void skip_missing(GivenRows::Source& source) {
  while (source.current < source.rows->size() && !exists((*source.rows)[source.current])) ++source.current;
}

struct VirtualTable : sqlite3_vtab {
  GivenRows::Source* source;
};

GivenRows::Source& source_of(sqlite3_vtab_cursor* cursor) {
  return *static_cast<VirtualTable*>(cursor->pVtab)->source;
}

int give_column(sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
  const GivenRows::Source& source = source_of(cursor);
  switch (const Value value = (*source.rows)[source.current][static_cast<size_t>(column)]; value.type()) {
    case Type::integer: sqlite3_result_int64(result, value.as_integer()); break;
    case Type::real: sqlite3_result_double(result, value.as_real()); break;
    case Type::text:
      sqlite3_result_text64(result, value.bytes().data(), value.bytes().size(), SQLITE_STATIC, SQLITE_UTF8);
      break;
    case Type::blob:
      sqlite3_result_blob64(result, value.bytes().data(), value.bytes().size(), SQLITE_STATIC);
      break;
    default: sqlite3_result_null(result);
  }
  return SQLITE_OK;
}

constexpr sqlite3_module module_of_rows = {
    .xConnect =
        [](sqlite3* connection, void* source, int, const char* const*, sqlite3_vtab** table, char**) {
          const int code =
              sqlite3_declare_vtab(connection, static_cast<GivenRows::Source*>(source)->declaration.c_str());
          if (code == SQLITE_OK) *table = new VirtualTable{{}, static_cast<GivenRows::Source*>(source)};
          return code;
        },
    .xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; },
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<VirtualTable*>(table);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
          *cursor = new sqlite3_vtab_cursor{};
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete cursor;
          return SQLITE_OK;
        },
    .xFilter =
        [](sqlite3_vtab_cursor* cursor, int, const char*, int, sqlite3_value**) {
          skip_missing(source_of(cursor));
          return SQLITE_OK;
        },
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          ++source_of(cursor).current;
          skip_missing(source_of(cursor));
          return SQLITE_OK;
        },
    .xEof =
        [](sqlite3_vtab_cursor* cursor) {
          return source_of(cursor).current >= source_of(cursor).rows->size() ? 1 : 0;
        },
    .xColumn = give_column,
};

}  // namespace

GivenRows::GivenRows(Connection& connection, const Shape& shape)
    : connection_(connection), name_(fmt::format("packmule_rows_{}", fmt::ptr(this))) {
  source_.declaration =
      fmt::format("CREATE TABLE packmule_rows_given ({}, PRIMARY KEY ({})) WITHOUT ROWID",
                  list(shape.table.width(), ", ", [&](size_t i) { return shape.columns[i].declaration(); }),
                  shape.column_list(shape.table.key_width));
  sqlite3_create_module(connection.handle(), name_.c_str(), &module_of_rows, &source_);
  connection.query("SELECT 1 FROM " + name_);  // Declares it, which an authorizer would take for a read.
}

GivenRows::~GivenRows() { sqlite3_create_module(connection_.handle(), name_.c_str(), nullptr, nullptr); }

void GivenRows::each(Statement& query, const Rows& rows, const std::function<void(size_t)>& visit) {
  source_.rows = &rows;
  const auto step = [&] {
    try {
      return query.step();
    } catch (const Error& error) {
      if (error.remedy() != Remedy::hold_link) throw;
      return false;
    }
  };
  query.reset();
  for (source_.current = 0; source_.current < rows.size(); ++source_.current) {
    while (step()) visit(source_.current);
  }
}

}  // namespace packmule::sqlite
