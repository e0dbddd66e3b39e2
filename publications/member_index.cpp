#include "publications/member_index.hpp"

#include "model/packing.hpp"
#include "store/fingerprint.hpp"

namespace packmule {
namespace {

constexpr size_t most_held = 4U << 20;

struct JournalState {
  bool is_published = false;
  bool doubts_subqueries = false;

  static auto fields(auto& self) { return std::tie(self.is_published, self.doubts_subqueries); }
};

using State = Shelf<ShelfName::journal_state, JournalState>;

std::string index_key(Bytes packed_key) { return fit_key(store_key(ShelfName::members, packed_key)); }

JournalState state_of(const StoreReader& store) { return State::get(store).value_or(JournalState()); }

void fold(StoreWriter& store, Bytes part) {
  for (ByteReader in(part); !in.rest().empty();) {
    const auto key = index_key(in.take<Bytes>());
    if (const auto stakes = in.take<std::optional<Bytes>>(); !stakes) {
      store.erase_all(key);
    } else {
      stakes->empty() ? store.erase(key) : store.put(key, *stakes);
    }
  }
}

}  // namespace

void stakes_at_last_scan(const StoreReader& store, Bytes packed_key, std::vector<Stake>& stakes) {
  stakes.clear();
  for (ByteReader in(store.get(index_key(packed_key)).value_or(Bytes())); !in.rest().empty();)
    stakes.push_back({in.fixed()});
}

void IndexJournal::set(Bytes packed_key, const std::vector<Stake>& stakes) {
  ByteWriter out(held_);
  out.put(packed_key);
  out.put(true);
  out.varint(stakes.size() * sizeof(uint64_t));
  for (const Stake stake : stakes) out.fixed(stake.value);
  if (held_.size() < most_held) return;
  auto step = store_.write();
  stage(step);
  step.commit();
}

void IndexJournal::clear(TableId table) {
  std::string prefix;
  ByteWriter start(prefix);
  pack_key(table, {}, start);
  held_ += to_bytes(prefix) + to_bytes(false);
}

void IndexJournal::stage(StoreWriter& store) {
  if (parts_ == 0) store.erase_all(store_key(ShelfName::journal));  // What a killed scan left.
  store.put(store_key(ShelfName::journal, parts_++), held_);
  held_.clear();
}

void IndexJournal::publish(StoreWriter& store) {
  parts_ == 0 ? fold(store, held_) : stage(store);
  parts_ == 0 ? State::erase(store) : State::put(store, {.is_published = true});
}

void fold_journal(Store& store) {
  const auto shelf = store_key(ShelfName::journal);
  while (state_of(store.read()).is_published) {
    auto step = store.write();
    std::string key;
    std::string part;
    step.walk(shelf, shelf, [&](StoreReader::Entry first) {
      key = first.key;
      part = first.value;
      return false;
    });
    fold(step, part);
    key.empty() ? State::put(step, {.doubts_subqueries = state_of(step).doubts_subqueries}) : step.erase(key);
    step.commit();
  }
}

void doubt_subqueries(StoreWriter& store) { State::put(store, {state_of(store).is_published, true}); }

bool are_subqueries_in_doubt(const StoreReader& store) { return state_of(store).doubts_subqueries; }

}  // namespace packmule
