// In steady use, what packmule keeps for itself stops growing.
#include "store/store.hpp"
#include "tests/machine/faults.hpp"

namespace packmule::test::machine {
namespace {

using namespace std::chrono_literals;

/// How many records are on each shelf of a queue, and in each of packmule's own tables.
using Holdings = std::map<std::string, int64_t>;

void add_queue(const Books& books, const std::string& site, Holdings& holdings) {
  const Store store(books.path(site) / "packmule-queue");
  const auto reader = store.read();
  for (char shelf = 'A'; shelf <= 'z'; ++shelf) {
    const std::string prefix(1, shelf);
    reader.walk(prefix, prefix,
                [&](StoreReader::Entry) { return ++holdings[fmt::format("{} shelf {}", site, shelf)] > 0; });
  }
}

void add_tables(const Books& books, const std::string& site, Holdings& holdings) {
  Sql database = books.database(site);
  const auto ours = books.either(
      site, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'packmule%'",
      "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname || tablename LIKE '%packmule%'");
  const Lines tables = database.rows(ours);
  REQUIRE(!tables.empty());
  for (const std::string& quoted : tables) {
    const auto table = quoted.substr(1, quoted.size() - 2);
    holdings[fmt::format("{} {}", site, table)] = database.number("SELECT count(*) FROM " + table);
  }
}

Holdings holdings_of(const Books& books) {
  Holdings holdings;
  for (const char* site : {"hq", "north"}) {
    add_queue(books, site, holdings);
    add_tables(books, site, holdings);
  }
  return holdings;
}

/// Both ends write before every pass, and the clocks go on by `step` at every round.
void check_bounded(Books& books, Duration step) {
  constexpr int rounds = 10;
  constexpr size_t note_size = 50'000;
  Duration offset{0};
  const auto work = [&] {
    for (int round = 0; round < rounds; ++round, offset += step) {
      for (const char* site : {"hq", "north"}) {
        books.write(site, note_size);
        check_outcome(pass_with(clock_ahead(offset), books, site), 0, {});
      }
    }
  };
  work();
  Holdings before = holdings_of(books);
  const uint64_t files_before = books.queue_size("hq") + books.queue_size("north");
  work();
  for (const auto& [place, records] : holdings_of(books)) {
    INFO(place);
    CHECK(records < before[place] + rounds / 2);
  }
  CHECK(books.queue_size("hq") + books.queue_size("north") < files_before + rounds * note_size);
}

TEST_CASE("a link that keeps nothing stays bounded", "[machine]") {
  const Engine engine = GENERATE(Engine::sqlite, Engine::postgres);
  Books books({engine, engine}, {"--keep", "0s"});
  check_bounded(books, 0s);
}

TEST_CASE("a link stays bounded once its keep has passed", "[machine]") {
  Books books;
  check_bounded(books, 10 * 24h);
}

TEST_CASE("what was confirmed while the clock was ahead is not kept for years", "[machine]") {
  Books books;
  for (int round = 0; round < 3; ++round) {
    for (const char* site : {"hq", "north"}) {
      books.write(site);
      check_outcome(pass_with(clock_ahead(3650 * 24h), books, site), 0, {});
    }
  }
  check_bounded(books, 10 * 24h);
}

}  // namespace
}  // namespace packmule::test::machine
