#include <fmt/format.h>

#include "benchmarks/measure.hpp"
#include "benchmarks/report.hpp"
#include "benchmarks/sites.hpp"
#include "benchmarks/suites.hpp"
#include "model/text.hpp"
#include "tests/support/dialect.hpp"

namespace packmule::bench {
namespace {

constexpr const char* shapes_method =
    R"(Inputs that nothing was tuned to, each at a tenth of its size and then in full, once. The rows are inserted after the first
load, and then one column of each is updated. A figure is the time of the passes at both ends, and in brackets its growth from
the tenth. Set-up is `init`, `publish`, `invite`, `join` and the first passes. Commands are `status`, `check` and `conflicts`.
The PostgreSQL server here is that of the tests, which does not sync.)";

struct Input {
  std::string name;
  int64_t size = 0;
  std::string columns = "v int, w text";
  std::string values = "n, 'row ' || n";
  std::string key = "bigint";
  bool is_in_many_tables = false;
  bool commits_each_row = false;
  bool goes_up = false;
};

std::string repeated(int64_t count, const char* pattern) {
  Words parts;
  for (int64_t i = 1; i <= count; ++i) parts.push_back(fmt::format(fmt::runtime(pattern), i));
  return join(parts, ", ");
}

class Trial : public Sites {
 public:
  Trial(test::Engines engines, Input input)
      : Sites(engines, std::filesystem::temp_directory_path()), input_(std::move(input)) {
    for (int64_t i = 0; i < (input_.is_in_many_tables ? input_.size : 1); ++i)
      tables_.push_back(fmt::format("t{}", i));
  }

  std::array<double, 5> run() const {
    std::string tables;
    for (const auto& table : tables_)
      tables += fmt::format("CREATE TABLE {} (id {} PRIMARY KEY, {});", table, input_.key, input_.columns);
    database(parent)(test::schema_for(
        engine(parent), either(parent, "PRAGMA journal_mode = WAL; BEGIN;" + tables + "COMMIT", tables)));
    const double set_up = seconds_for([&] {
      must(parent, {"init", parent, address(parent)});
      must(parent, {"publish", "all", "--all"});
      add_child(parent, child, "all");
      rounds({parent, child}, 2);
    });
    const double inserting = time_work(insertion());
    const double updating = time_work("UPDATE {} SET v = v + 1");
    const double verifying = seconds_for([&] {
      must(parent, {"verify"});
      for (const char* site : {parent, child, parent}) must(site, {"run"});
    });
    if (!must(parent, {"status"}).out.contains("no difference"))
      throw std::runtime_error(input_.name + " differ at the child");
    const double commands = seconds_for([&] {
      for (const char* command : {"status", "check", "conflicts"}) must(parent, {command});
    });
    return {set_up, inserting, updating, verifying, commands};
  }

 private:
  std::string writer() const { return input_.goes_up ? child : parent; }

  std::string insertion() const {
    const auto lump =
        either(writer(), "randomblob(10000000)",
               "(SELECT string_agg(sha256((n || ' ' || i)::bytea), '') FROM generate_series(1, 312500) i)");
    const auto key =
        input_.key == "bigint" ? "n" : either(writer(), "lower(hex(randomblob(16)))", "gen_random_uuid()");
    return fmt::format(
        "WITH RECURSIVE series (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM series WHERE n < {}) INSERT INTO "
        "{{}} SELECT {}, {} FROM series",
        input_.is_in_many_tables ? 100 : input_.size, key, fmt::format(fmt::runtime(input_.values), lump));
  }

  double time_work(const std::string& statement) const {
    {
      Sql application = database(writer());
      application(either(writer(), "PRAGMA synchronous = OFF", "SET synchronous_commit = off"));
      for (const auto& table : tables_) {
        if (!input_.commits_each_row || !statement.starts_with("UPDATE")) {
          application(fmt::format(fmt::runtime(statement), table));
          continue;
        }
        for (int64_t id = 1; id <= input_.size; ++id)
          application(fmt::format("UPDATE {} SET v = v + 1 WHERE id = {}", table, id));
      }
      application(either(writer(), "SELECT 1", "SET synchronous_commit = on; SELECT pg_current_xact_id()"));
    }
    const double seconds = time_pass(writer()).seconds + time_pass(input_.goes_up ? parent : child).seconds;
    const auto query = fmt::format("SELECT count(*) || ' ' || sum(v) FROM {}", tables_.back());
    if (database(parent).text(query) != database(child).text(query))
      throw std::runtime_error(input_.name + " differ at the child");
    rounds({parent, child}, 1);
    return seconds;
  }

  Input input_;
  Words tables_;
};

}  // namespace

void shapes_suite(const Effort& effort) {
  start_table("Other shapes", shapes_method,
              {"Input", "Parent and child", "Set-up", "Inserts", "Updates", "`verify`", "Commands"});
  const std::vector<Input> inputs = {
      {"rows of 200 columns", 20'000, "v int, " + repeated(198, "c{} int"),
       "n, " + repeated(198, "n * {} % 1000")},
      {.name = "tables of 100 rows", .size = 500, .is_in_many_tables = true},
      {.name = "random UUID keys", .size = 200'000, .key = "uuid"},
      {"blobs of 10 MB", 10, "v int, lump BLOB", "n, {}"},
      {.name = "updates of one row a transaction", .size = 50'000, .commits_each_row = true},
      {.name = "rows going up", .size = 200'000, .goes_up = true}};
  for (Input input : inputs) {
    const int64_t size = effort.scaled(input.size);
    for (const test::Engines engines : test::chosen_pairs()) {
      input.size = std::max<int64_t>(size / 10, 1);
      const auto tenth = Trial(engines, input).run();
      input.size = size;
      const auto full = size == 1 ? tenth : Trial(engines, input).run();
      Words cells = {show_count(size) + " " + input.name, name_of(engines)};
      for (size_t i = 0; i < full.size(); ++i)
        cells.push_back(fmt::format("{} ({:.1f}x)", show_seconds(full[i]), full[i] / tenth[i]));
      print_row(cells);
    }
  }
}

}  // namespace packmule::bench
