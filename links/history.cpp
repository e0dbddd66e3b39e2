#include "links/history.hpp"

#include <limits>

#include "delivery/arrival.hpp"
#include "links/records.hpp"

namespace packmule {
namespace {

constexpr std::string_view trail_record = "trail";

struct ListedScan {
  uint64_t serial = 0;
  Token token;
  Time time;

  static auto fields(auto& self) { return std::tie(self.serial, self.token, self.time); }
};

using History = Shelf<ShelfName::scan_history, ListedScan>;

std::optional<ListedScan> latest(const StoreReader& store) {
  return History::at_or_before(store, Bytes(), std::numeric_limits<uint64_t>::max());
}

}  // namespace

void record_scan(StoreWriter& store, Token previous, Token token, Time now) {
  ListedScan last = latest(store).value_or(ListedScan());
  for (const Token each : {previous, token}) {
    if (each == last.token) continue;
    last = {last.serial + 1, each, now};
    History::put(store, last, last.serial);
  }
}

std::optional<Token> go_back_to(StoreWriter& store, const std::vector<Token>& tokens,
                                std::set<Token>& undone) {
  while (const auto last = latest(store)) {
    if (std::ranges::contains(tokens, last->token)) return last->token;
    undone.insert(last->token);
    History::erase(store, last->serial);
  }
  return std::nullopt;
}

void forget_scans(StoreWriter& store, Duration keep, Time now) {
  while (const auto oldest = History::first(store)) {
    const auto next = History::get(store, oldest->serial + 1);
    if (!next || !has_aged(next->time, now, keep)) break;
    History::erase(store, oldest->serial);
  }
}

Trail Trail::read(Ledger& ledger) { return read_record<Trail>(ledger, trail_record); }

Records Trail::after(Token previous, Token token, std::optional<BatchNumber> made_up) const {
  constexpr ptrdiff_t most_remembered = 64;
  Trail next{{recent.end() - std::min(std::ssize(recent), most_remembered), recent.end()}, last_made_up};
  if (recent.empty()) next.recent = {previous};
  next.recent.push_back(token);
  if (made_up) next.last_made_up = {*made_up, token};
  return {{std::string(trail_record), to_bytes(next)}};
}

}  // namespace packmule
