#include <nlohmann/json.hpp>

#include "benchmarks/changesets.hpp"
#include "benchmarks/report.hpp"
#include "benchmarks/shop.hpp"
#include "benchmarks/suites.hpp"

namespace packmule::bench {
namespace {

constexpr const char* apply_method =
    R"(The child's whole pass against `sqlite3changeset_apply` of the same changes, to a table of orders with an index.
The peer has a 256 MB cache and no savepoint; its time includes reading its file, open, commit and close. Mixed
changes are 25% inserts, 5% deletes and 70% updates, most of them on 1,000 rows. Peak memory is resident memory,
mapped files included. Bytes are those of the message files, against the changeset under `zstd -3`.)";

constexpr const char* upward_method =
    R"(The same updates of scattered rows, made at the parent and made at the child. On the way up, the parent has
changed the same column of a tenth of those rows, so its pass also scans those, logs the conflicts and answers.)";

constexpr const char* changeset_file = "changeset";

/// The parent's triggers and the peer both watch the same transaction.
void edit_and_record(const Shop& shop, const Mix& mix, int64_t count) {
  Sql database = open_tuned(shop.pair.file(parent));
  const Recorder recorder(database, orders_table);
  database("BEGIN");
  Clerk(database).make(draw_edits(mix, count, shop.rows));
  database("COMMIT");
  test::save(shop.pair.path(changeset_file), recorder.changeset());
}

void compare_apply(const Effort& effort, const Shop& shop, const Mix& mix, int64_t count) {
  const Pair& pair = shop.pair;
  edit_and_record(shop, mix, count);
  const auto their_bytes = static_cast<double>(compressed_size(pair.path(changeset_file)));
  const Checkpoint edited(pair);
  const auto [theirs, ours, our_memory, sending, sending_memory, our_bytes] = effort.medians([&] {
    edited.restore();
    pair.copy_in(shop.original(), peer);
    const Pass sent = pair.time_pass(parent);
    const double bytes = pair.bytes_waiting();
    const Pass received = pair.time_pass(child);
    const double applied = seconds_for([&] { apply_changeset(pair.path(changeset_file), pair.file(peer)); });
    for (const char* copy : {child, peer}) pair.require_level(copy);
    return std::array{applied, received.seconds, received.peak_memory, sent.seconds, sent.peak_memory, bytes};
  });
  print_row({fmt::format("{} {}, on {} rows", show_count(count), mix.name, show_count(shop.rows)),
             show_seconds(theirs), show_seconds(ours), show_ratio(theirs / ours), show_seconds(sending),
             show_bytes(our_memory) + ", " + show_bytes(sending_memory), show_bytes(their_bytes),
             show_bytes(our_bytes), show_ratio(our_bytes / their_bytes)});
}

/// The rows for a smaller `count` are among those for a larger one.
void raise_quantities(const Pair& pair, const std::string& site, int64_t count, int step) {
  open_tuned(pair.file(site))(
      fmt::format("UPDATE orders SET qty = qty + {} WHERE id IN "
                  "(SELECT id FROM orders ORDER BY id * 2654435761 % 4294967296 LIMIT {})",
                  step, count));
}

void require_conflicts(const Pair& pair, int64_t expected) {
  const auto status = nlohmann::json::parse(pair.must(parent, {"status", "--json"}).out);
  const int64_t logged = status.at("links").at(0).at("conflicts");
  if (logged != expected)
    throw std::runtime_error(fmt::format("{} conflicts were logged, not {}", logged, expected));
}

/// The seconds of the sending pass and of the receiving one.
std::array<double, 2> time_updates(const Pair& pair, const std::string& from, const std::string& to,
                                   int64_t count, int64_t conflicts) {
  raise_quantities(pair, from, count, 1);
  const Pass sent = pair.time_pass(from);
  raise_quantities(pair, to, conflicts, 1000);
  const Pass received = pair.time_pass(to);
  if (conflicts > 0) pair.settle();
  pair.require_level(child);
  require_conflicts(pair, conflicts);
  return {sent.seconds, received.seconds};
}

void compare_directions(const Effort& effort, const Pair& pair, const Checkpoint& level) {
  const int64_t count = effort.scaled(100'000);
  const int64_t conflicts = count / 10;
  start_table("Upward changes", upward_method,
              {"Work", "Sending pass", "Receiving pass", "Receiving, against down", "Both, against down"});
  const auto figures = effort.medians([&] {
    level.restore();
    const auto down = time_updates(pair, parent, child, count, 0);
    level.restore();
    const auto up = time_updates(pair, child, parent, count, conflicts);
    return std::array{down[0], down[1], up[0], up[1]};
  });
  const auto print = [&](const std::string& way, double sending, double receiving) {
    print_row({fmt::format("{} updates {}", show_count(count), way), show_seconds(sending),
               show_seconds(receiving), show_ratio(receiving / figures[1]),
               show_ratio((sending + receiving) / (figures[0] + figures[1]))});
  };
  print("down", figures[0], figures[1]);
  print(fmt::format("up, with {} conflicts", show_count(conflicts)), figures[2], figures[3]);
}

}  // namespace

void apply_suite(const Effort& effort) {
  start_table("Apply", apply_method,
              {"Work", "Peer", "Receiving pass", "Speed-up", "Sending pass",
               "Peak memory, receiving and sending", "Peer's bytes", "Our bytes", "Share"});
  const Shop small(effort.scaled(1000));
  small.pair.settle();
  compare_apply(effort, small, inserts, effort.scaled(1'000'000));

  const Shop large(effort.scaled(1'000'000));
  large.pair.settle();
  const Checkpoint level(large.pair);
  for (const Mix& mix : {inserts, updates, mixed}) {
    level.restore();
    compare_apply(effort, large, mix, effort.scaled(500'000));
  }
  compare_directions(effort, large.pair, level);
}

}  // namespace packmule::bench
