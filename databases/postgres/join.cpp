#include "databases/postgres/join.hpp"

#include <fmt/format.h>

#include "databases/postgres/row_set.hpp"
#include "databases/postgres/values.hpp"
#include "databases/sql.hpp"

namespace packmule::postgres {
namespace {

class PostgresJoin final : public Join {
 public:
  PostgresJoin(Connection& connection, Shape given, Shape found, const Joining& joining)
      : connection_(connection),
        given_(std::move(given)),
        found_(std::move(found)),
        columns_(joining.columns),
        given_alias_(quote(joining.given_alias())),
        found_alias_(quote(joining.found_alias())),
        condition_(join_condition(joining)),
        wanted_(columns_in(given_, condition_)) {}

  // A row on which the condition fails matches nothing. Results come by a cursor, since `visit` uses the
  // connection too.
  void each(const Rows& rows, const Visit& visit) override {
    std::vector<Row> existing;
    std::vector<size_t> places;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!exists(rows[i])) continue;
      existing.push_back(rows[i]);
      places.push_back(i);
    }
    const auto cursor = fmt::format("join_{}", fmt::ptr(this));
    sift(connection_, existing, [&](std::span<const Row> some) {
      const RowSet set(given_, some, inputs_of(given_, wanted_));
      connection_.send(
          fmt::format("DECLARE {0} NO SCROLL CURSOR FOR SELECT {1}.packmule_row, {2} FROM {3} AS {1} JOIN "
                      "{4} AS {5} ON {6}",
                      cursor, given_alias_,
                      list(columns_.size(), ", ",
                           [&](size_t i) { return found_alias_ + "." + found_.column(columns_[i]); }),
                      set.stand_in(wanted_), found_.own_rows(), found_alias_, condition_),
          set.parameters());
      while (fetch(cursor, std::span(places).subspan(static_cast<size_t>(some.data() - existing.data())),
                   visit)) {
      }
      connection_.send("CLOSE " + cursor);
    });
  }

 private:
  /// Returns whether there may be more.
  bool fetch(const std::string& cursor, std::span<const size_t> places, const Visit& visit) {
    constexpr size_t step = 8192;
    Rows found(found_.table.width());
    std::vector<size_t> sources;
    for (const Cells& cells : connection_.query(fmt::format("FETCH {} FROM {}", step, cursor))) {
      sources.push_back(places[cells.id(0)]);
      const auto row = found.add();
      for (size_t i = 0; i < columns_.size(); ++i)
        row[columns_[i]] = kept_value(found_.columns[columns_[i]].column.kind, cells.bytes(i + 1), found);
    }
    if (!found.empty()) visit(sources, found);
    return found.size() == step;
  }

  Connection& connection_;
  Shape given_;
  Shape found_;
  std::vector<ColumnIndex> columns_;
  std::string given_alias_;
  std::string found_alias_;
  std::string condition_;
  std::vector<size_t> wanted_;
};

}  // namespace

std::unique_ptr<Join> make_join(Connection& connection, const Shape& follower, const Shape& followed,
                                const Joining& joining) {
  const bool is_upward = joining.toward == Toward::followed;
  return std::make_unique<PostgresJoin>(connection, is_upward ? follower : followed,
                                        is_upward ? followed : follower, joining);
}

}  // namespace packmule::postgres
