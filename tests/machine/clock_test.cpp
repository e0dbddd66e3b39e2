#include "tests/machine/faults.hpp"

namespace packmule::test::machine {
namespace {

constexpr Duration years = std::chrono::days(3650);

/// Passes at both ends, one of which has its clock off by `offset`.
void rounds_with(const Books& books, const std::string& wrong, Duration offset, int count) {
  for (int round = 0; round < count; ++round) {
    for (const char* site : {"hq", "north"}) {
      const Outcome pass = pass_with(clock_ahead(site == wrong ? offset : Duration(0)), books, site);
      check_outcome(pass, 0, {});
      CHECK(pass.err.empty());
    }
  }
}

TEST_CASE("a link keeps moving while a clock jumps by years and back", "[machine]") {
  const std::string wrong = GENERATE("hq", "north");
  const bool loses_messages = GENERATE(false, true);
  CAPTURE(wrong, loses_messages);
  Books books;
  Duration last{0};
  for (const Duration offset : {years, Duration(0), -years, Duration(0)}) {
    CAPTURE(offset.count());
    books.write("hq");
    books.write("north");
    for (const char* site : {"hq", "north"}) {
      check_outcome(pass_with(clock_ahead(site == wrong ? last : Duration(0)), books, site), 0, {});
      for (const auto& message : loses_messages ? books.files() : std::vector<fs::path>())
        fs::remove(message);
    }
    books.write(wrong);
    rounds_with(books, wrong, last = offset, 5);
    books.check_level();
  }
  check_idle(books, {"hq", "north"});
}

TEST_CASE("a round trip that a jump made look like years puts off a probe by a day at most", "[machine]") {
  Books books;
  books.write("hq");
  books.rounds({"hq", "north"}, 1);
  rounds_with(books, "hq", years, 2);
  books.write("hq");
  pass_with(clock_ahead(years), books, "hq");
  for (const auto& message : books.files()) fs::remove(message);
  rounds_with(books, "hq", years + std::chrono::days(1) + std::chrono::minutes(1), 3);
  books.check_level();
}

TEST_CASE("a link that sends once an hour is not silenced by a clock that was ahead", "[machine]") {
  Books books;
  books.must("hq", {"link", "north", "--every", "1h"});
  for (const Duration offset : {years, Duration(0)}) {
    books.write("hq");
    rounds_with(books, "hq", offset, 1);
    CHECK(books.has_all("north"));
  }
}

TEST_CASE("a ticket that a wrong clock finds expired is good once the clock is right", "[machine]") {
  Books books;
  books.must("hq", {"invite", "south", "--subscribe", "books", "--ticket", "ticket", "--via", "drop"});
  const Words join = {"join", "ticket", "south.db"};
  check_outcome(run(launch_with(clock_ahead(years), books, "south", join)), 1, {"expired", "clock"});
  books.must("south", join);
  books.rounds({"hq", "south"}, 1);
  books.write("south");
  books.must("south", {"run"});
  check_outcome(pass_with(clock_ahead(years), books, "hq"), 1, {"expired", "left in place"});
  books.must("hq", {"run"});
  CHECK(books.has_all("hq"));
}

}  // namespace
}  // namespace packmule::test::machine
