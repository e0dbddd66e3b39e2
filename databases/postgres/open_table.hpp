// The server checks a unique value at once, and refuses a whole statement for one row. So a set that is
// refused is sifted, and the changes that will not go wait in memory until the batch has been written. Most
// go then. The rest, such as those that swap values, have their rows deleted and inserted again, which is
// kept for last because an update that the application is making to such a row would miss it.
#pragma once

#include "databases/postgres/notes.hpp"
#include "databases/postgres/spare_indexes.hpp"
#include "databases/postgres/writer.hpp"

namespace packmule::postgres {

/// One table in a transaction.
class OpenTable {
 public:
  OpenTable(Connection& connection, const Shape& shape, NoteWriter& notes)
      : connection_(connection),
        shape_(shape),
        notes_(notes),
        writer_(connection, shape),
        spare_indexes_(connection, shape) {}

  void fetch(const Rows& keys, const View::Found& visit);
  void write(const Changes& changes, Origin origin);
  std::optional<StuckRow> place_waiting_rows();
  void need_key() { spare_indexes_.restore_key(); }
  /// Before the commit.
  void close() { spare_indexes_.restore(); }

 private:
  enum class Stage { update, insert, refused };

  struct Waiting {
    Stage stage{};  // An update's row is still in the table.
    std::string row;
    Origin origin;
  };

  using Step = void (Writer::*)(std::span<const Row>);

  /// Returns whether the table must be written too.
  bool write_waiting(Change change, Origin origin);
  /// As an update of what differs, or as an insert.
  void replace(const std::vector<Row>& rows, Origin origin);
  void write_or_wait(Step step, const std::vector<Row>& rows, Stage stage, Origin origin);
  /// Takes the waiting rows of one stage out, in groups of one origin.
  void each_group(Stage stage, const std::function<void(const std::vector<Row>&, Origin)>& visit);
  void take_out(const std::vector<Row>& updates, Origin origin);

  Connection& connection_;
  const Shape& shape_;
  NoteWriter& notes_;
  Writer writer_;
  SpareIndexes spare_indexes_;
  std::map<std::string, Waiting> waiting_;
  bool has_untried_ = false;
};

}  // namespace packmule::postgres
