#include <fmt/format.h>

#include "benchmarks/report.hpp"
#include "benchmarks/shop.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace {

constexpr const char* fleet_method =
    R"(A parent of {} orders, whose rows are split among its children by `subscribe_by`, beside one that has a single child
with all of them. Every child is a real site, and all use one folder. The changes are the mixed ones of the first table.
In the last line a tenth of the children have each changed ten rows, against a single child that has changed as many in all.)";

std::string shop_name(int64_t number) { return fmt::format("shop{}", number); }

/// A parent and its children, all loaded.
class Chain : public Sites {
 public:
  Chain(const std::filesystem::path& original, int64_t rows, int64_t values, int64_t children)
      : rows_(rows), values_(values) {
    std::filesystem::copy_file(original, path("hq.db"));
    open_tuned(path("hq.db"))(fmt::format("UPDATE orders SET customer = customer % {}", values));
    must(parent, {"init", parent, "hq.db"});
    Words publish = {"publish", "all", "--table", orders_table};
    if (children > 1) publish.insert(publish.end(), {"--subscribe-by", "customer"});
    must(parent, publish);
    for (int64_t i = 0; i < children; ++i) {
      children_.push_back(shop_name(i));
      add_child(parent, children_.back(), children > 1 ? fmt::format("all={}", i) : "all");
    }
    deliver();
  }

  void edit(int64_t count) {
    auto edits = draw_edits(mixed, count, rows_);
    for (Edit& each : edits) {
      each.order.customer %= values_;
      if (each.kind == Edit::Kind::insert) ++rows_;
    }
    Sql hq = open_tuned(path("hq.db"));
    hq("BEGIN");
    Clerk(hq).make(edits);
    hq("COMMIT");
  }

  /// So many of the children change so many rows each, and send that.
  void edit_at_children(size_t count, int64_t rows) const {
    for (const auto& name : std::span(children_).first(count)) {
      database(name)(
          fmt::format("UPDATE orders SET qty = qty + 1 WHERE id IN (SELECT id FROM orders LIMIT {})", rows));
      must(name, {"run"});
    }
  }

  void deliver() const {
    must(parent, {"run"});
    rounds(children_, 1);
    rounds({parent}, 2);
  }

  void require_level() const {
    const auto summary = [&](const std::string& site) {
      return database(site).number(
          "SELECT coalesce(sum(id + qty + customer + length(status || note)), 0) FROM orders");
    };
    int64_t sum = 0;
    for (const auto& name : children_) sum += summary(name);
    if (sum != summary(parent)) throw std::runtime_error("the children's rows do not add up to the parent's");
  }

 private:
  Words children_;
  int64_t rows_;
  int64_t values_;
};

}  // namespace

void fleet_suite(const Effort& effort) {
  const int64_t rows = effort.scaled(1'000'000);
  const int64_t links = std::max<int64_t>(effort.scaled(1000), 2);
  const int64_t writers = std::max<int64_t>(links / 10, 1);
  const int64_t changes = effort.scaled(500'000);
  start_table("Many links", fmt::format(fleet_method, show_count(rows)),
              {"At the parent", "1 link", show_count(links) + " links", "Time"});
  const test::Scratch scratch;
  const auto original = create_orders(scratch / "original.db", rows);
  Chain one(original, rows, links, 1);
  Chain many(original, rows, links, links);
  const Shop small(effort.scaled(1000));
  small.pair.settle();
  const auto compare = [&](const std::string& work, const auto& time_one, const auto& time_many) {
    const auto [few, lots] = effort.medians([&] { return std::array{time_one(), time_many()}; });
    print_row({work, show_delay(few), show_delay(lots), show_ratio(lots / few)});
  };
  compare(
      fmt::format("An idle pass; the one link has {} rows", show_count(small.rows)),
      [&] { return small.pair.time_quick({"run"}); }, [&] { return many.time_quick({"run"}); });
  compare(
      "`status`", [&] { return one.time_quick({"status"}); }, [&] { return many.time_quick({"status"}); });
  const auto time_changes = [&](Chain& chain) {
    chain.edit(changes);
    return chain.time_pass(parent).seconds;
  };
  compare(
      fmt::format("A pass that sends {} changes", show_count(changes)), [&] { return time_changes(one); },
      [&] { return time_changes(many); });
  for (const Chain* chain : {&one, &many}) chain->deliver();
  const auto time_answers = [&](const Chain& chain, int64_t count) {
    chain.edit_at_children(static_cast<size_t>(count), 10 * writers / count);
    return chain.time_pass(parent).seconds;
  };
  compare(
      fmt::format("A pass that applies {} changes", show_count(10 * writers)),
      [&] { return time_answers(one, 1); }, [&] { return time_answers(many, writers); });
  for (const Chain* chain : {&one, &many}) chain->require_level();
}

}  // namespace packmule::bench
