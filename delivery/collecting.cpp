#include "delivery/collecting.hpp"

#include "delivery/intake.hpp"
#include "delivery/lingering.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace packmule {
namespace {

class Collector {
 public:
  Collector(const Post& post, Transport& transport)
      : post_(post), transport_(transport), intake_(post, transport) {}

  /// Every step is tried, since a link that is up for minutes must keep what it got. The first failure is
  /// thrown.
  size_t run() {
    size_t count = 0;
    attempt([&] {
      const auto parcels = transport_.list();
      for (Headway headway{"collecting", "message"}; const Parcel& parcel : parcels) {
        take(parcel);
        post_.report.headway(headway.with_share(++headway.count, parcels.size()));
      }
    });
    attempt([&] { count = intake_.finish(); });
    attempt([&] { transport_.flush(); });
    if (failure_) throw Error(*failure_);
    return count;
  }

 private:
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      if (!failure_) failure_ = error;
    }
  }

  void take(const Parcel& parcel) {
    std::optional<Opened> opened;
    try {
      if (const auto bytes = transport_.fetch(parcel, largest_message)) opened = examine(parcel, *bytes);
    } catch (const Error& error) {
      if (error.remedy() == Remedy::try_later) throw;
      if (error.remedy() == Remedy::put_aside) return put_aside(post_, transport_, parcel, error.what());
      if (!failure_) failure_ = error;  // The other parcels may be readable.
    }
    if (opened && !comes_too_late(opened->link)) intake_.add(parcel, std::move(*opened));
  }

  /// Nothing for a parcel that is left where it is.
  std::optional<Opened> examine(const Parcel& parcel, Bytes bytes) {
    const auto linger = [&](const char* why) {
      let_linger(post_, transport_, parcel, bytes, why);
      return std::nullopt;
    };
    if (is_incomplete(bytes)) return linger("it is incomplete: still being copied, or cut short");
    ByteReader in(bytes);
    const Envelope envelope = read_envelope(in);
    const auto link = Links::get(post_.store.read(), envelope.link);
    if (!link || link->way == envelope.way) {
      if (transport_.leave(parcel)) return std::nullopt;
      throw Error(Remedy::put_aside, link ? "it is one that this site sent"
                                          : "it is damaged, or foreign: it belongs to no link of this site");
    }
    if (!holds_key(*link, envelope))
      return linger("it is damaged, or sealed for another site that used the same ticket");
    return opener_.open(*link, envelope, bytes);
  }

  /// The child checks the ticket's date as it joins, but a thief would not, so the parent's patience ends
  /// too.
  bool comes_too_late(const Link& link) const {
    if (link.keys.peer || post_.clock.now() - link.ticket_expires <= link.settings.expect) return false;
    const auto& name = link.peer.text();
    post_.report.failure({Remedy::person,
                          fmt::format("{} speaks for the first time, but its ticket expired at {}", name,
                                      show_time(link.ticket_expires)),
                          "Its messages were left in place. If it is the right site, allow it more time:\n" +
                              fmt::format("packmule link {} --expect DURATION", name)});
    return true;
  }

  const Post& post_;
  Transport& transport_;
  Opener opener_;
  Intake intake_;
  std::optional<Error> failure_;
};

}  // namespace

size_t collect(const Post& post, Transport& transport) {
  const size_t count = Collector(post, transport).run();
  if (count > 0) post.report.progress("collected " + counted(count, "message"));
  return count;
}

}  // namespace packmule
