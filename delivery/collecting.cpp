#include "delivery/collecting.hpp"

#include <utility>

#include "delivery/lingering.hpp"
#include "delivery/opening.hpp"
#include "delivery/receipts.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace packmule {
namespace {

// One sync serves this much, or this many.
constexpr size_t most_bytes_held = 32U << 20;
constexpr size_t most_messages_held = 1000;

enum class Admission { member, intruder };

/// The first child to speak with a ticket owns the link.
Admission admit(StoreWriter& store, Link link, const Envelope& envelope) {
  if (link.leads_to_child() && envelope.introduction) {
    if (link.keys.peer && link.keys.peer != envelope.introduction) return Admission::intruder;
    link.keys.peer = envelope.introduction;
  } else if (envelope.holder != 0) {
    link.acquainted = true;
  }
  Links::put(store, link, link.id);
  return Admission::member;
}

class Collector {
 public:
  Collector(const Post& post, Transport& transport) : post_(post), transport_(transport) {}

  size_t run() {
    try {
      for (const Parcel& parcel : transport_.list()) take(parcel);
    } catch (const Error& error) {
      if (!failure_) failure_ = error;
    }
    store_held();  // A link that is up for minutes must keep what it got.
    try {
      transport_.flush();
    } catch (const Error&) {
      if (!failure_) throw;
    }
    if (failure_) throw Error(*failure_);
    return stored_;
  }

 private:
  void take(const Parcel& parcel) {
    try {
      if (const auto bytes = transport_.fetch(parcel, largest_message)) examine(parcel, *bytes);
    } catch (const Error& error) {
      if (error.remedy() == Remedy::try_later) throw;
      if (error.remedy() == Remedy::put_aside) put_aside(post_, transport_, parcel, error.what());
      if (error.remedy() != Remedy::put_aside && !failure_)
        failure_ = error;  // The other parcels may be readable.
    }
    if (held_bytes_ >= most_bytes_held || held_.size() >= most_messages_held) store_held();
  }

  void examine(const Parcel& parcel, Bytes bytes) {
    if (is_incomplete(bytes))
      return let_linger(post_, transport_, parcel, bytes,
                        "it is incomplete: still being copied, or cut short");
    ByteReader in(bytes);
    const Envelope envelope = read_envelope(in);
    const auto link = Links::get(post_.store.read(), envelope.link);
    if (!link || link->way == envelope.way) {
      if (transport_.leave(parcel)) return;
      throw Error(Remedy::put_aside, link ? "it is one that this site sent"
                                          : "it is damaged, or foreign: it belongs to no link of this site");
    }
    if (!holds_key(*link, envelope)) {
      return let_linger(post_, transport_, parcel, bytes,
                        "it is damaged, or sealed for another site that used the same ticket");
    }
    Opened opened = opener_.open(*link, envelope, bytes);
    if (comes_too_late(*link)) return;
    held_bytes_ += bytes.size();
    held_.emplace_back(parcel, std::move(opened));
  }

  /// The child checks the ticket's date as it joins, but a thief would not, so the parent's patience ends
  /// too.
  bool comes_too_late(const Link& link) const {
    if (link.keys.peer || post_.clock.now() - link.ticket_expires <= link.settings.expect) return false;
    post_.report.failure({Remedy::person,
                          fmt::format("{} speaks for the first time, but its ticket expired at {}",
                                      link.peer.text(), show_time(link.ticket_expires)),
                          fmt::format("Its messages were left in place. If it is the right site, allow it "
                                      "more time: packmule link {} --expect DURATION",
                                      link.peer.text())});
    return true;
  }

  void store_held() {
    const auto held = std::exchange(held_, {});
    held_bytes_ = 0;
    if (held.empty()) return;
    std::vector<Admission> admissions;
    auto store = post_.store.write();
    for (const auto& [parcel, opened] : held) admissions.push_back(store_one(store, opened));
    store.commit();
    for (size_t i = 0; i < held.size(); ++i) {
      const auto& [parcel, opened] = held[i];
      if (admissions[i] == Admission::member) transport_.discard(parcel);
      if (admissions[i] == Admission::intruder) {
        put_aside(post_, transport_, parcel,
                  fmt::format("it is from a second site that joined with the used ticket of {}",
                              opened.link.peer.text()));
      }
    }
    stored_ += held.size();
  }

  Admission store_one(StoreWriter& store, const Opened& opened) const {
    const auto link = Links::get(store, opened.link.id);
    const Admission admission = link ? admit(store, *link, opened.envelope) : Admission::member;
    if (admission == Admission::intruder) {
      change_stream(store, link->id, [&](Stream& stream) { stream.intruder = opened.envelope.introduction; });
    } else if (link) {
      take_message(store, link->id, opened.envelope.number, from_bytes<Message>(opened.plain),
                   post_.clock.now());
    }
    return admission;
  }

  const Post& post_;
  Transport& transport_;
  Opener opener_;
  std::optional<Error> failure_;
  std::vector<std::pair<Parcel, Opened>> held_;
  size_t held_bytes_ = 0;
  size_t stored_ = 0;
};

}  // namespace

size_t collect(const Post& post, Transport& transport) {
  const size_t count = Collector(post, transport).run();
  if (count > 0) post.report.progress("collected " + counted(count, "message"));
  return count;
}

}  // namespace packmule
