#include <fmt/core.h>

#include "benchmarks/report.hpp"
#include "benchmarks/suites.hpp"
#include "benchmarks/trade.hpp"

namespace packmule::bench {
namespace {

constexpr const char* move_method =
    R"(Parcels follow lines, which follow orders, which follow customers. One UPDATE gives the child a customer, whose
orders lie all over the table. The messages must hold that customer's rows, and no other.)";

constexpr const char* stream_method =
    R"(The same changes to orders, lines and parcels, in equal parts, through those three levels of `follows` and with
`subscribe_by` on a column of each table. Half of them are the child's. Each pair of figures has `follows` first.
Processor time is the agent's alone, without a server's.)";

const char* engine_name(const Servers* servers) { return servers != nullptr ? "PostgreSQL" : "SQLite"; }

void time_move(const Effort& effort, const Servers* servers, int64_t orders) {
  const Trade trade(servers, Split::by_follows, orders);
  const Words rows = trade.rows_of_customer(1);
  const auto [sending, receiving, bytes] = effort.medians([&] {
    trade.write("UPDATE customers SET rep = 0 WHERE id = 1");
    const Pass sent = trade.time_sending();
    const double size = trade.bytes_waiting();
    if (trade.rows_waiting() != rows) throw std::runtime_error("a move sent other rows than the customer's");
    const Pass received = trade.time_pass(child);
    trade.require_level();
    trade.write("UPDATE customers SET rep = 1 WHERE id = 1");
    trade.settle();
    return std::array{sent.seconds, received.seconds, size};
  });
  print_row({engine_name(servers), show_count(orders), show_count(static_cast<int64_t>(rows.size())),
             show_delay(sending), show_delay(receiving), show_bytes(bytes)});
}

struct Stream {
  double processor;  ///< Of the sending pass.
  double sending;
  double both;
};

Stream time_stream(const Trade& trade) {
  const Pass sent = trade.time_sending();
  const Pass received = trade.time_pass(child);
  trade.require_level();
  trade.settle();
  return {sent.processor_seconds, sent.seconds, sent.seconds + received.seconds};
}

/// Of inserts, and then of updates.
std::array<Stream, 2> time_streams(const Effort& effort, const Servers* servers, Split split,
                                   int64_t orders) {
  const auto figures = effort.medians([&] {
    Trade trade(servers, split, orders);
    trade.add_orders(orders);
    const Stream inserts = time_stream(trade);
    trade.edit_orders(orders);
    const Stream updates = time_stream(trade);
    return std::array{inserts.processor, inserts.sending, inserts.both,
                      updates.processor, updates.sending, updates.both};
  });
  return {Stream{figures[0], figures[1], figures[2]}, Stream{figures[3], figures[4], figures[5]}};
}

void compare_streams(const Effort& effort, const Servers* servers) {
  const int64_t orders = effort.scaled(100'000);
  const auto related = time_streams(effort, servers, Split::by_follows, orders);
  const auto plain = time_streams(effort, servers, Split::by_column, orders);
  for (size_t i = 0; i < related.size(); ++i) {
    const auto compared = [&](double Stream::* figure) {
      return fmt::format("{}, {}: {}", show_seconds(related[i].*figure), show_seconds(plain[i].*figure),
                         show_ratio(related[i].*figure / plain[i].*figure));
    };
    print_row({engine_name(servers), show_count(3 * orders) + (i == 0 ? " inserts" : " updates"),
               compared(&Stream::sending), compared(&Stream::processor), compared(&Stream::both)});
  }
}

}  // namespace

void relations_suite(const Effort& effort) {
  const Servers servers;
  const std::array<const Servers*, 2> engines = {nullptr, &servers};
  start_table("Relations: moving one customer", move_method,
              {"Engine", "Orders", "Rows sent", "Sending pass", "Receiving pass", "Bytes"});
  for (const Servers* engine : engines) {
    for (const int64_t orders : {100'000, 1'000'000}) time_move(effort, engine, effort.scaled(orders));
  }
  start_table("Relations: streaming", stream_method,
              {"Engine", "Work", "Sending pass", "Its processor time", "Both passes"});
  for (const Servers* engine : engines) compare_streams(effort, engine);
}

}  // namespace packmule::bench
