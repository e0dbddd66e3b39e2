#include "databases/sqlite/filter.hpp"

#include <fmt/format.h>

#include <cmath>

#include "databases/sqlite/sql_text.hpp"
#include "databases/sqlite/where.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

/// What the virtual table shows: the rows that exist, from `current` on.
struct Source {
  std::string declaration;
  const Rows* rows = nullptr;
  size_t current = 0;

  void skip_missing() {
    while (current < rows->size() && !exists((*rows)[current])) ++current;
  }
};

struct VirtualTable : sqlite3_vtab {
  Source* source;
};

Source& source_of(sqlite3_vtab_cursor* cursor) { return *static_cast<VirtualTable*>(cursor->pVtab)->source; }

int give_column(sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
  const Source& source = source_of(cursor);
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
              sqlite3_declare_vtab(connection, static_cast<Source*>(source)->declaration.c_str());
          if (code == SQLITE_OK) *table = new VirtualTable{{}, static_cast<Source*>(source)};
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
          source_of(cursor).skip_missing();
          return SQLITE_OK;
        },
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          ++source_of(cursor).current;
          source_of(cursor).skip_missing();
          return SQLITE_OK;
        },
    .xEof =
        [](sqlite3_vtab_cursor* cursor) {
          return source_of(cursor).current >= source_of(cursor).rows->size() ? 1 : 0;
        },
    .xColumn = give_column,
};

/// Has a database of its own, in memory, so that it can be used at any moment.
class WhereTest {
 public:
  WhereTest(const Shape& shape, const std::string& where) : source_{stand_in_for(shape)} {
    check_where(shape, where);
    stage_.execute(fmt::format("PRAGMA encoding = '{}'", shape.schema.encoding));
    sqlite3_create_module(stage_.handle(), "packmule_rows", &module_of_rows, &source_);
    test_.emplace(stage_, fmt::format("SELECT CASE WHEN {} THEN 1 END FROM packmule_rows AS {}",
                                      enclose(where), quote(shape.table.name)));
  }

  /// A row for which the WHERE fails, as on JSON that is malformed, does not pass. Else one such image in the
  /// log would stop every scan for good.
  void each_passing(const Rows& rows, const std::function<void(size_t)>& visit) {
    source_.rows = &rows;
    for (source_.current = 0; source_.current < rows.size(); ++source_.current) {
      try {
        while (test_->step()) {
          if (test_->integer(0) != 0) visit(source_.current);
        }
      } catch (const Error& error) {
        if (error.remedy() != Remedy::hold_link) throw;
      }
    }
  }

 private:
  Source source_;
  Connection stage_{":memory:", true, {}};
  std::optional<Statement> test_;
};

class SqliteFilter final : public Filter {
 public:
  SqliteFilter(const Shape& shape, const Criteria& criteria) {
    if (!criteria.where.empty()) where_.emplace(shape, criteria.where);
    if (criteria.subscribe_by.empty()) return;
    by_ = shape.table.find(criteria.subscribe_by).value();
    const ColumnSchema& column = shape.columns[*by_];
    numeric_ = column.affinity == Affinity::numeric || column.affinity == Affinity::real;
    ignores_case_ = same_name(column.collation, "NOCASE");
    ignores_end_ = same_name(column.collation, "RTRIM");
  }

  void label(const Rows& rows, Rows& labels) override {
    labels.reset(1, rows.size());
    const auto give_label = [&](size_t i) {
      labels.edit(i)[0] = by_ ? label_for(rows[i][*by_], labels) : Value::text({});
    };
    if (where_) return where_->each_passing(rows, give_label);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (exists(rows[i])) give_label(i);
    }
  }

  std::string label_of(std::string_view value) override {
    Rows keeper;
    if (!by_) return {};
    if (!numeric_) return std::string(label_for(Value::text(value), keeper).bytes());
    if (!stage_) stage_.emplace(":memory:", true, Duration());
    auto number = stage_->query("SELECT iif(CAST(?1 AS NUMERIC) = ?1, CAST(?1 AS NUMERIC), ?1)", value);
    number.step();
    return std::string(label_for(number.value(0), keeper).bytes());
  }

 private:
  /// A subscription's value is typed as text, so a number's label is its digits. NULL and blobs have none.
  Value label_for(Value value, Rows& keeper) const {
    if (value.type() == Type::real) {
      const double real = value.as_real();
      if (real != std::trunc(real) || std::abs(real) >= 0x1p63)
        return keeper.keep(Value::text(fmt::to_string(real)));
      value = Value::integer(static_cast<int64_t>(real));
    }
    if (value.type() == Type::integer)
      return keeper.keep(Value::text(fmt::format_int(value.as_integer()).c_str()));
    if (value.type() != Type::text) return {};
    if (ignores_case_) return keeper.keep(Value::text(lower_case(value.bytes())));
    return ignores_end_ ? Value::text(value.bytes().substr(0, value.bytes().find_last_not_of(' ') + 1))
                        : value;
  }

  std::optional<WhereTest> where_;
  std::optional<Connection> stage_;
  std::optional<ColumnIndex> by_;
  bool numeric_ = false;
  bool ignores_case_ = false;
  bool ignores_end_ = false;
};

}  // namespace

std::unique_ptr<Filter> make_filter(const Shape& shape, const Criteria& criteria) {
  return std::make_unique<SqliteFilter>(shape, criteria);
}

}  // namespace packmule::sqlite
