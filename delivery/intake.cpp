#include "delivery/intake.hpp"

#include <utility>

#include "delivery/lingering.hpp"
#include "delivery/receipts.hpp"

namespace packmule {
namespace {

constexpr size_t most_bytes_held = 12U << 20;
constexpr size_t most_messages_held = 1000;

/// The first child to speak with a ticket owns the link. Returns false for any other.
bool admit(StoreWriter& store, Link link, const Envelope& envelope) {
  if (link.leads_to_child() && envelope.introduction) {
    if (link.keys.peer && link.keys.peer != envelope.introduction) return false;
    link.keys.peer = envelope.introduction;
  } else if (envelope.holder != 0) {
    link.acquainted = true;
  }
  Links::put(store, link, link.id);
  return true;
}

}  // namespace

void Intake::add(const Parcel& parcel, Opened opened) {
  ++count_;
  held_bytes_ += opened.plain.size();
  held_.push_back({parcel, std::move(opened)});
  if (held_bytes_ < most_bytes_held && held_.size() < most_messages_held) return;
  const Group stored = storing_.valid() ? storing_.get() : Group();
  storing_ = std::async(std::launch::async, &Intake::store, this, std::exchange(held_, {}));
  held_bytes_ = 0;
  release(stored);
}

size_t Intake::finish() {
  // Both are stored before either is released, so that a carrier which has failed costs neither.
  const Group earlier = storing_.valid() ? storing_.get() : Group();
  const Group last = held_.empty() ? Group() : store(std::exchange(held_, {}));
  release(earlier);
  release(last);
  return count_;
}

Intake::Group Intake::store(Group group) const {
  auto store = post_.store.write();
  for (Held& held : group) {
    const Envelope& envelope = held.opened.envelope;
    const auto link = Links::get(store, envelope.link);
    if (!link) continue;
    held.is_from_intruder = !admit(store, *link, envelope);
    if (held.is_from_intruder) {
      change_stream(store, link->id, [&](Stream& stream) { stream.intruder = envelope.introduction; });
    } else {
      take_message(store, *link, envelope, from_bytes<Message>(held.opened.plain), post_.clock.now());
    }
  }
  store.commit();
  return group;
}

void Intake::release(const Group& stored) {
  for (const Held& held : stored) {
    if (held.is_from_intruder) {
      put_aside(
          post_, transport_, held.parcel,
          "it is from a second site that joined with the used ticket of " + held.opened.link.peer.text());
    } else {
      transport_.discard(held.parcel);
    }
  }
}

}  // namespace packmule
