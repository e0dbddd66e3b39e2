#include "databases/sqlite/filter.hpp"

#include <fmt/format.h>

#include <cmath>

#include "databases/sqlite/given_rows.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

class WhereTest {
 public:
  WhereTest(Connection& connection, const Shape& shape, const std::string& where)
      : given_(connection, shape),
        test_(connection, fmt::format("SELECT CASE WHEN {} THEN 1 END FROM {} AS {}", enclose(where),
                                      given_.name(), quote(shape.table.name))) {}

  void each_passing(const Rows& rows, const std::function<void(size_t)>& visit) {
    given_.each(test_, rows, [&](size_t row) {
      if (test_.integer(0) != 0) visit(row);
    });
  }

 private:
  GivenRows given_;
  Statement test_;
};

class SqliteFilter final : public Filter {
 public:
  SqliteFilter(Connection& connection, const Shape& shape, const Criteria& criteria)
      : connection_(connection) {
    if (!criteria.where.empty()) where_.emplace(connection, shape, criteria.where);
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

    auto number = connection_.query("SELECT iif(CAST(?1 AS NUMERIC) = ?1, CAST(?1 AS NUMERIC), ?1)", value);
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

  Connection& connection_;
  std::optional<WhereTest> where_;
  std::optional<ColumnIndex> by_;
  bool numeric_ = false;
  bool ignores_case_ = false;
  bool ignores_end_ = false;
};

}  // namespace

std::unique_ptr<Filter> make_filter(Connection& connection, const Shape& shape, const Criteria& criteria) {
  return std::make_unique<SqliteFilter>(connection, shape, criteria);
}

}  // namespace packmule::sqlite
