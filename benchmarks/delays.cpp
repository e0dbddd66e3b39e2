#include "benchmarks/delays.hpp"

#include <future>
#include <optional>

#include "benchmarks/measure.hpp"
#include "benchmarks/postgres_orders.hpp"

namespace packmule::bench {
namespace {

using namespace std::chrono_literals;
using Moments = std::vector<Stopwatch::time_point>;

constexpr auto between_commits = 1ms;
constexpr auto between_looks = 500us;
constexpr auto patience = 30s;

int64_t last_id(Sql& database) { return database.number("SELECT max(id) FROM orders"); }

/// When each of the `count` rows after the id `last` was first seen.
Moments watch(Sql database, int64_t last, int64_t count) {
  Moments seen;
  const auto start = Stopwatch::now();
  for (; std::ssize(seen) < count; std::this_thread::sleep_for(between_looks)) {
    const auto arrived = static_cast<size_t>(last_id(database) - last);
    const auto now = Stopwatch::now();
    seen.resize(arrived, now);
    if (now - (seen.empty() ? start : seen.back()) > patience)
      throw std::runtime_error(fmt::format("only {} of {} commits arrived", arrived, count));
  }
  return seen;
}

Moments commit_each(Sql& database, const std::vector<Edit>& edits) {
  std::optional<Clerk> clerk;
  if (database.engine() == test::Engine::sqlite) clerk.emplace(database);
  Moments committed;
  auto due = Stopwatch::now();
  for (const Edit& edit : edits) {
    std::this_thread::sleep_until(due += between_commits);
    clerk ? clerk->make(edit) : make_in_postgres(database, {&edit, 1});
    committed.push_back(Stopwatch::now());
  }
  return committed;
}

}  // namespace

std::array<double, 3> time_commits(Sql writer, Sql reader, int64_t count) {
  const int64_t last = last_id(writer);
  const auto edits = draw_edits(inserts, count, last);
  auto watcher = std::async(std::launch::async, watch, std::move(reader), last, count);
  Moments committed;
  const double seconds = seconds_for([&] { committed = commit_each(writer, edits); });
  const Moments seen = watcher.get();
  std::vector<double> delays(seen.size());
  for (size_t i = 0; i < seen.size(); ++i) delays[i] = Seconds(seen[i] - committed[i]).count();
  return {static_cast<double>(count) / seconds, quantile(delays, 0.5), quantile(delays, 0.99)};
}

}  // namespace packmule::bench
