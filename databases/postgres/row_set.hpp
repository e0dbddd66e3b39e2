#pragma once

#include "databases/postgres/shape.hpp"

namespace packmule::postgres {

/// Some columns of some rows as a statement's parameters, an array for each, and the SQL that reads them as
/// the table `given`. Its column `n` counts the rows from 0.
class RowSet {
 public:
  RowSet(const Shape& shape, std::span<const Row> rows, const std::vector<size_t>& columns);
  static RowSet of_keys(const Shape& shape, std::span<const Row> rows);

  const Parameters& parameters() const { return parameters_; }
  /// For a FROM clause.
  const std::string& source() const { return source_; }
  /// The column's value, with nothing cut or rounded, or `otherwise` in a row where it is absent.
  std::string value(size_t column, const std::string& otherwise = "NULL") const;
  /// True for the row under this alias whose key has the very text of the given one.
  std::string has_key(std::string_view alias) const;
  /// A query for the rows as the table would hold them: with its names, types, collations and defaults, and
  /// the generated columns among `wanted`. It starts with `packmule_row`, which is `n`.
  std::string stand_in(const std::vector<size_t>& wanted) const;

 private:
  struct Given {
    bool is_typed = false;       // Its array holds numbers or bytes, and no text.
    std::optional<size_t> flag;  // Its place in `present`, if it is absent from some rows.
  };

  const Shape& shape_;
  std::map<size_t, Given> given_;
  Parameters parameters_;
  std::string source_;
};

/// 0 to count - 1.
std::vector<size_t> first_columns(size_t count);
/// The stored columns that `wanted` are made from.
std::vector<size_t> inputs_of(const Shape& shape, const std::vector<size_t>& wanted);
/// The columns that an expression may refer to, and perhaps a few more.
std::vector<size_t> columns_in(const Shape& shape, const std::string& expression);
std::vector<Row> all_rows(const Rows& rows);
Parameter text_array(const std::vector<std::string>& texts);

}  // namespace packmule::postgres
