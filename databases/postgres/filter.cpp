#include "databases/postgres/filter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "databases/postgres/row_set.hpp"
#include "databases/postgres/values.hpp"
#include "databases/sql.hpp"
#include "model/decimal.hpp"

namespace packmule::postgres {
namespace {

/// No row has it, since no text of the server's has a NUL.
const std::string nobodys_label(1, '\0');

class PostgresFilter final : public Filter {
 public:
  PostgresFilter(Connection& connection, Shape shape, const Criteria& criteria)
      : connection_(connection),
        shape_(std::move(shape)),
        where_(criteria.where),
        wanted_(columns_in(shape_, where_)) {
    if (criteria.subscribe_by.empty()) return;
    by_ = shape_.table.find(criteria.subscribe_by).value();
    is_matched_by_server_ = shape_.columns[*by_].is_loose || shape_.columns[*by_].column.generated;
    if (is_matched_by_server_ && !std::ranges::contains(wanted_, *by_)) wanted_.push_back(*by_);
  }

  void label(const Rows& rows, Rows& labels) override {
    labels.reset(1, rows.size());
    std::vector<Row> existing;
    std::vector<size_t> places;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!exists(rows[i])) continue;
      existing.push_back(rows[i]);
      places.push_back(i);
    }
    if (where_.empty() && !is_matched_by_server_) {
      for (const size_t i : places) labels.edit(i)[0] = own_label(rows[i], labels);
      return;
    }
    // A row on which the WHERE fails does not pass. Else one such image in the log would stop every scan for
    // good.
    sift(connection_, existing, [&](std::span<const Row> some) {
      for (const Cells& passed : passing(some)) {
        const size_t i = places[static_cast<size_t>(some.data() - existing.data()) + passed.id(0)];
        labels.edit(i)[0] =
            is_matched_by_server_ ? labels.keep(Value::text(passed[1])) : own_label(rows[i], labels);
      }
    });
  }

  std::string label_of(std::string_view value) override {
    if (!by_) return {};
    const auto [known, is_new] = labels_.try_emplace(std::string(value));
    if (is_new) known->second = work_out_label(known->first);
    return known->second;
  }

 private:
  Value own_label(Row row, Rows& keeper) const {
    if (!by_) return Value::text({});
    const Value value = row[*by_];
    return value.type() <= Type::null ? Value() : keeper.keep(Value::text(text_form(value)));
  }

  /// Where equal values may differ in their text, a label is the place of the first equal one that has a
  /// subscriber.
  std::string work_out_label(const std::string& value) {
    const ColumnSchema& column = shape_.columns[*by_];
    if (!is_matched_by_server_) {
      if (column.base_type == "text" || column.base_type == "character varying") return value;
      const auto number = column.column.kind == Kind::integer ? Decimal::parse(value) : std::nullopt;
      if (number) return number->whole() ? fmt::to_string(*number->whole()) : nobodys_label;
    }
    std::string label = nobodys_label;
    connection_.attempt([&] {
      const auto as_value = fmt::format("$1::text::{}{}", column.base_type, column.collation);
      Rows keeper;
      const Result typed = connection_.query("SELECT " + as_value, {value});
      label = text_form(kept_value(column.column.kind, typed.first().bytes(0), keeper));
      if (!is_matched_by_server_) return;
      const Result equal =
          connection_.query(fmt::format("SELECT min(place) FROM {} WHERE claimed = {}", claims(2), as_value),
                            {value, text_array(values_)});
      if (!equal.first().bytes(0)) values_.push_back(value);
      label = equal.first().bytes(0) ? equal.first()[0] : fmt::to_string(values_.size());
    });
    return label;
  }

  std::string claims(size_t parameter) const {
    return fmt::format(
        "(SELECT typed::{} AS claimed, place FROM pg_catalog.unnest(${}::text[]) WITH ORDINALITY AS u "
        "(typed, place)) AS claims",
        shape_.columns[*by_].base_type, parameter);
  }

  Result passing(std::span<const Row> rows) {
    const RowSet set(shape_, rows, inputs_of(shape_, wanted_));
    const auto sql = fmt::format("SELECT packmule_row{} FROM {} AS {} WHERE {}",
                                 is_matched_by_server_ ? ", " + shape_.column(*by_) + " AS value" : "",
                                 set.stand_in(wanted_), quote(QualifiedName(shape_.table.name).table),
                                 where_.empty() ? "true" : enclose(where_));
    if (!is_matched_by_server_) return connection_.query(sql, set.parameters());
    Parameters parameters = set.parameters();
    parameters.push_back(text_array(values_));
    return connection_.query(
        fmt::format("SELECT packmule_row, place FROM ({}) AS passed JOIN {} ON passed.value = claimed", sql,
                    claims(parameters.size())),
        parameters);
  }

  Connection& connection_;
  Shape shape_;
  std::string where_;
  std::vector<size_t> wanted_;
  std::optional<ColumnIndex> by_;
  bool is_matched_by_server_ = false;
  std::vector<std::string> values_;
  std::map<std::string, std::string> labels_;
};

}  // namespace

std::unique_ptr<Filter> make_filter(Connection& connection, const Shape& shape, const Criteria& criteria) {
  return std::make_unique<PostgresFilter>(connection, shape, criteria);
}

}  // namespace packmule::postgres
