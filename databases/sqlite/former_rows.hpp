// A row that has to wait leaves its table and comes back. A user's triggers must see that as the one update
// that it is: a delete would make them clear away all that belongs to the row. So they do not fire for the
// leaving or the coming back. The row as it was is kept in a stand-in that has the same triggers, and is
// updated there instead.
#pragma once

#include "databases/sqlite/reader.hpp"
#include "databases/sqlite/user_triggers.hpp"
#include "databases/sqlite/writer.hpp"

namespace packmule::sqlite {

class FormerRows {
 public:
  FormerRows(Connection& connection, const Shape& shape, const TriggerCopies& triggers);

  /// Keeps the table's row with this key, and then takes it away by `leave`.
  void see_off(Row row, const std::function<void()>& leave);
  /// Puts a waiting row into the table by `enter`, and returns whether that worked.
  bool see_in(Row row, const std::function<bool()>& enter);
  /// For a waiting row that is deleted.
  void erase(Row row) { writer_.erase(row); }

 private:
  Connection& connection_;
  const Shape& shape_;
  std::string name_;
  Reader reader_;
  Writer writer_;
  Statement keep_;
  std::optional<Statement> give_back_rowid_;
};

}  // namespace packmule::sqlite
