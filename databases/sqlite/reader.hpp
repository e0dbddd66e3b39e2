#pragma once

#include "databases/database.hpp"
#include "databases/sqlite/shape.hpp"

namespace packmule::sqlite {

/// Reads rows by key from a table, or from a loose copy of it.
class Reader {
 public:
  Reader(Connection& connection, const Shape& shape, const std::string& source);

  /// As `View::fetch`. Rows that are not here are looked for in the reader that `elsewhere` gives, if any.
  void fetch(const Rows& keys, const View::Found& visit, const std::function<Reader*()>& elsewhere = {});
  /// Fills `row`, which is one of `rows`, if there is a row with this key.
  bool find(Row key, Rows& rows, std::span<Value> row);

 private:
  bool walk_to(int64_t key);
  void rest();

  size_t width_;
  size_t key_width_;
  bool walks_;
  Statement select_;
  /// Between these two rowids, the table has only the row that the statement stands on.
  struct Stretch {
    int64_t from;
    int64_t to;
    bool on_row;
  };
  std::optional<Stretch> known_;
};

void read_whole_table(Connection& connection, const Shape& shape,
                      const std::function<void(const Rows&)>& visit);

}  // namespace packmule::sqlite
