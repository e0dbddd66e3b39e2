#include "databases/sqlite/join.hpp"

#include <fmt/core.h>

#include "databases/sqlite/given_rows.hpp"
#include "databases/sqlite/sql_text.hpp"
#include "model/text.hpp"

namespace packmule::sqlite {
namespace {

/// SQLite compares by the collation on the left, and a foreign key by that of the columns referred to.
std::string condition_of(Connection& connection, const Joining& joining) {
  const Follows& follows = joining.follows;
  const auto is_it = [&](const ForeignKey& key) {
    return same_name(key.target, joining.followed.name) &&
           std::ranges::equal(key.columns, follows.columns, same_name);
  };
  if (!follows.on.empty() ||
      std::ranges::none_of(read_foreign_keys(connection, joining.follower.name), is_it))
    return join_condition(joining);
  return list(follows.columns.size(), " AND ", [&](size_t i) {
    return fmt::format("{}.{} = {}.{}", quote(joining.alias_of(Toward::followed)),
                       quote(follows.their_columns[i]), quote(joining.alias_of(Toward::followers)),
                       quote(follows.columns[i]));
  });
}

class SqliteJoin final : public Join {
 public:
  SqliteJoin(Connection& connection, const Shape& given, const Shape& found, const Joining& joining)
      : given_(connection, given),
        width_(found.table.width()),
        columns_(joining.columns),
        query_(connection, sql_for(found, joining, condition_of(connection, joining))) {}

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
  std::string sql_for(const Shape& found, const Joining& joining, const std::string& condition) const {
    const auto alias = quote(joining.found_alias());
    return fmt::format(
        "SELECT {} FROM {} AS {} CROSS JOIN {} AS {} ON {} WHERE {}",
        list(columns_.size(), ", ", [&](size_t i) { return alias + "." + found.column(columns_[i]); }),
        given_.name(), quote(joining.given_alias()), found.name(), alias, condition,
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
