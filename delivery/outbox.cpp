#include "delivery/outbox.hpp"

#include <limits>
#include <utility>

#include "delivery/arrival.hpp"

namespace packmule {
namespace {

/// How many batches name each body.
using BodyUsers = Shelf<ShelfName::body_users, uint64_t>;

constexpr size_t most_held = 32U << 20;

BodyId last_published_body(const StoreReader& store) {
  const auto shelf = store_key(ShelfName::body_users);
  const auto last = store.floor(store_key(ShelfName::body_users, std::numeric_limits<uint64_t>::max()));
  if (!last || !last->key.starts_with(shelf)) return {};
  return {ByteReader(last->key.substr(shelf.size())).fixed()};
}

void pass_fences(Stream& stream) {
  for (const Fence& fence : {stream.next_fence, stream.last_fence}) {
    if (fence.theirs <= stream.applied.number) stream.freed = std::max(stream.freed, fence.ours);
  }
  if (stream.next_fence.ours <= stream.freed) stream.next_fence = stream.last_fence;
}

}  // namespace

std::vector<MadeBatch> made_after(const StoreReader& store, LinkId link, BatchNumber batch) {
  std::vector<MadeBatch> batches;
  MadeBatches::each_from(store, link, batch.next(), [&](const MadeBatch& each) {
    batches.push_back(each);
    return true;
  });
  return batches;
}

Tape tape_of(BodyId body) { return Tape(store_key(ShelfName::bodies, body)); }

Staging::Staging(Store& store)
    : store_(store), first_(last_published_body(store.read()).next()), next_(first_) {}

void Staging::append(StagedBody& body, std::string bytes) {
  if (!body.id) body.id = std::exchange(next_, next_.next());
  held_ += bytes.size();
  parts_.push_back({body, std::move(bytes)});
  body.size += parts_.back().bytes.size();
  if (held_ >= most_held) flush();
}

void Staging::flush() {
  auto step = store_.write();
  finish(step);
  step.commit();
}

void Staging::finish(StoreWriter& store) {
  if (!std::exchange(cleared_, true))
    store.erase_all(store_key(ShelfName::bodies), store_key(ShelfName::bodies, first_));
  for (const Part& part : parts_) tape_of(part.place.id).write(store, part.place.size, part.bytes);
  parts_.clear();
  held_ = 0;
}

void add_batch(StoreWriter& store, LinkId link, Stream& stream, const StagedBody& body, BatchHeader header,
               Time now) {
  header.id.number = stream.made.number.next();
  header.previous = stream.made.token;
  header.size = body.size;
  MadeBatches::put(store, {header, body.id, now}, link, header.id.number);
  BodyUsers::put(store, BodyUsers::get(store, body.id).value_or(0) + 1, body.id);
  stream.made = header.id;
}

void erase_batch(StoreWriter& store, LinkId link, const MadeBatch& batch) {
  MadeBatches::erase(store, link, batch.header.id.number);
  if (const uint64_t users = BodyUsers::get(store, batch.body).value_or(0); users > 1) {
    BodyUsers::put(store, users - 1, batch.body);
  } else {
    BodyUsers::erase(store, batch.body);
    tape_of(batch.body).erase(store);
  }
}

void free_batches(StoreWriter& store, LinkId link, Stream& stream, Duration keep, Time now) {
  if (!stream.breakage.empty()) return;
  pass_fences(stream);
  while (const auto oldest = stream.is_level() ? MadeBatches::first(store, link) : std::nullopt) {
    if (oldest->header.id.number > stream.freed || !has_aged(oldest->confirmed.value_or(now), now, keep))
      break;
    erase_batch(store, link, *oldest);
    stream.forgotten_made = oldest->header.id;
  }
}

}  // namespace packmule
