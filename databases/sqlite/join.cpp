#include "databases/sqlite/join.hpp"

#include <fmt/core.h>

#include "databases/sqlite/given_rows.hpp"
#include "databases/sqlite/sql_text.hpp"

namespace packmule::sqlite {
namespace {

class SqliteJoin final : public Join {
 public:
  SqliteJoin(Connection& connection, const Shape& given, const Shape& found, const Joining& joining)
      : given_(connection, given),
        width_(found.table.width()),
        columns_(joining.columns),
        query_(connection, sql_for(found, joining)) {}

  void each(const Rows& rows, const Visit& visit) override {
    Rows found(width_);
    std::vector<size_t> sources;
    const auto flush = [&] {
      if (!found.empty()) visit(sources, found);
      found.reset(width_);
      sources.clear();
    };
    given_.each(query_, rows, [&](size_t source) {
      const auto row = found.add();
      for (size_t i = 0; i < columns_.size(); ++i)
        row[columns_[i]] = found.keep(query_.value(static_cast<int>(i)));
      sources.push_back(source);
      if (found.full()) flush();
    });
    flush();
  }

 private:
  std::string sql_for(const Shape& found, const Joining& joining) const {
    const auto alias = quote(joining.found_alias());
    return fmt::format(
        "SELECT {} FROM {} AS {} CROSS JOIN {} AS {} ON {} WHERE {}",
        list(columns_.size(), ", ", [&](size_t i) { return alias + "." + found.column(columns_[i]); }),
        given_.name(), quote(joining.given_alias()), found.name(), alias, join_condition(joining),
        list(found.table.key_width, " AND ",
             [&](size_t i) { return fmt::format("+{}.{} IS NOT NULL", alias, found.column(i)); }));
  }

  GivenRows given_;
  size_t width_;
  std::vector<ColumnIndex> columns_;
  Statement query_;
};

}  // namespace

std::unique_ptr<Join> make_join(Connection& connection, const Shape& follower, const Shape& followed,
                                const Joining& joining) {
  const bool is_upward = joining.toward == Toward::followed;
  return std::make_unique<SqliteJoin>(connection, is_upward ? follower : followed,
                                      is_upward ? followed : follower, joining);
}

}  // namespace packmule::sqlite
