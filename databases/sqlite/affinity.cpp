#include "databases/sqlite/affinity.hpp"

#include "model/decimal.hpp"

namespace packmule::sqlite {
namespace {

Value as_number(Value value, Affinity affinity) {
  if (value.type() == (affinity == Affinity::real ? Type::real : Type::integer)) return value;
  const auto number = Decimal::of(value);
  if (!number) return value;
  const auto whole = affinity == Affinity::real ? std::nullopt : number->whole();
  return whole ? Value::integer(*whole) : Value::real(number->nearest_real());
}

}  // namespace

void convert_rows(const Shape& shape, const Rows& rows, Rows& stored) {
  stored.reset(rows.width(), rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < rows.width(); ++i) {
      Value& value = stored.edit(row)[i] = rows[row][i];
      const Affinity affinity = shape.columns[i].affinity;
      if (value.type() <= Type::null || value.type() == Type::blob || affinity == Affinity::none) continue;
      if (affinity != Affinity::text) {
        value = as_number(value, affinity);
      } else if (value.type() != Type::text) {
        value = stored.keep(Value::text(text_form(value)));
      }
    }
  }
}

}  // namespace packmule::sqlite
