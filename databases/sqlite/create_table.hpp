#pragma once

#include "databases/sqlite/sql_text.hpp"

namespace packmule::sqlite {

/// One constraint, or one property of a column, with its name if it has one.
struct Clause {
  Lexemes whole;
  Lexemes body;  ///< From its keyword on: PRIMARY, NOT, UNIQUE, CHECK, DEFAULT, COLLATE, REFERENCES, AS,
                 ///< FOREIGN...

  bool is(std::string_view keyword) const { return !body.empty() && body[0].is(keyword); }
  bool generates() const { return is("AS") || is("GENERATED"); }
};

struct ColumnText {
  Lexemes name_and_type;
  std::vector<Clause> clauses;

  std::string name() const { return name_and_type[0].name(); }
};

/// A CREATE TABLE statement, taken apart. It borrows the lexemes.
struct CreateTable {
  explicit CreateTable(Lexemes statement);

  std::vector<ColumnText> columns;
  std::vector<Clause> constraints;
  Lexemes options;  ///< WITHOUT ROWID, STRICT.
};

}  // namespace packmule::sqlite
