#include "agent/cli/meter.hpp"

#include "tests/catch.hpp"

namespace packmule::test {

TEST_CASE("long work is shown with its rate and the time left, and short work not at all") {
  using namespace std::chrono_literals;
  cli::Meter meter;
  const auto line_at = [&](auto time, const Headway& headway) {
    return meter.line_for(headway, cli::Meter::Instant(1h + time)).value_or("nothing");
  };
  CHECK(line_at(0ms, {"hq: applying", "change", 0, 0}) == "nothing");
  CHECK(line_at(400ms, {"hq: applying", "change", 400, 0.01}) == "nothing");
  CHECK(line_at(10s, {"hq: applying", "change", 10'000, 0.25}) ==
        "hq: applying: 10000 changes, 1000 changes a second, 25%, 31s left");
  CHECK(line_at(10'100ms, {"hq: applying", "change", 10'100, 0.26}) == "nothing");

  INFO("Other work starts the clock again, and may not know its size.");
  CHECK(line_at(11s, {"fetching", "", 0}) == "nothing");
  CHECK(line_at(13s, {"fetching", "", 4'000'000}) == "fetching: 4.0 MB, 2.0 MB a second");
}

}  // namespace packmule::test
