#include "benchmarks/report.hpp"
#include "benchmarks/shop.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace {

constexpr const char* first_load_method =
    R"(A new child's first load, the parent's pass and then the child's, against `sqlite3 .dump | sqlite3` with a 256 MB
cache. The two ends of that pipe run at the same time; the two passes do not.)";

void dump_and_restore(const Shop& shop) {
  const char* pipe = R"(sqlite3 -init /dev/null "$1" .dump | sqlite3 -init /dev/null -bail -cmd "$2" "$3")";
  require_exit("sqlite3",
               test::run({{"sh", "-c", pipe, "sh", shop.original(), best_settings, shop.pair.file(peer)}}));
}

}  // namespace

void load_suite(const Effort& effort) {
  start_table("First load", first_load_method,
              {"Rows", "Peer", "Sending pass", "Receiving pass", "Speed-up",
               "Peak memory, sending and receiving", "Bytes"});
  const Shop shop(effort.scaled(1'000'000));
  const Pair& pair = shop.pair;
  const Checkpoint joined(pair);
  const auto [theirs, sending, receiving, sending_memory, receiving_memory, our_bytes] = effort.medians([&] {
    joined.restore();
    const Pass sent = pair.time_pass(parent);
    const double bytes = pair.bytes_waiting();
    const Pass received = pair.time_pass(child);
    const double piped = seconds_for([&] { dump_and_restore(shop); });
    for (const char* copy : {child, peer}) pair.require_level(copy);
    return std::array{piped, sent.seconds, received.seconds, sent.peak_memory, received.peak_memory, bytes};
  });
  print_row({show_count(shop.rows), show_seconds(theirs), show_seconds(sending), show_seconds(receiving),
             show_ratio(theirs / (sending + receiving)),
             show_bytes(sending_memory) + ", " + show_bytes(receiving_memory), show_bytes(our_bytes)});
}

}  // namespace packmule::bench
