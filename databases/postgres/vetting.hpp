// The server evaluates parts of a definition as it reads them, and a rollback does not undo all that a
// function can do. So a parent's statement is judged by its text, before the server sees it. It must have one
// of the few forms that a blueprint has, touch no table but the parent's, and name only functions known to be
// harmless.
//
// SQL can name a function only before a parenthesis, after a dot, in TREAT, in a range type, or by an
// operator. And none of these forms admits a subquery.
#pragma once

#include <span>

#include "databases/postgres/capture.hpp"
#include "databases/postgres/sql_text.hpp"

namespace packmule::postgres {

/// Judges the statements of one transaction, each just before it runs.
class Vetter {
 public:
  Vetter(Connection& connection, Capture& capture) : connection_(connection), capture_(capture) {}

  /// Holds the link unless the statement only builds this table, or what that needs.
  void vet(const std::string& table, const std::string& sql);

 private:
  bool take(std::initializer_list<std::string_view> words);
  /// As SQL.
  std::string take_name();
  void take_own_table();

  void vet_form();
  void vet_creation_of_table();
  void vet_extension();
  void vet_expressions();
  void vet_function(const std::string& name);
  void vet_operators(const std::string& characters);
  void vet_reference(const std::string& target);
  void vet_sequence(const std::string& sequence);

  /// The tables that the parent fills, as an array of their names in SQL.
  Parameter parents_tables() const;
  void require(bool is_harmless, std::string_view otherwise = "would do more than create it") const;

  Connection& connection_;
  Capture& capture_;
  std::vector<std::string> new_sequences_;
  std::string table_;
  std::string sql_;
  std::span<const Lexeme> rest_;
};

}  // namespace packmule::postgres
