#include "delivery/plan.hpp"

namespace packmule {
namespace {

using namespace std::chrono_literals;

constexpr Duration day = 24h;
constexpr Duration first_probe_after = 15min;
constexpr uint32_t first_probe_after_passes = 2;

/// A clock that went back must not silence a link, so that counts as long ago.
Duration silence_of(const Pacing& pacing, Time now) {
  return pacing.last_sent && *pacing.last_sent <= now ? now - *pacing.last_sent : Duration::max();
}

/// By the clock, or by passes, so that it suits both a nightly job and a person who runs pass after pass.
bool probe_is_due(const Pacing& pacing, Duration silence) {
  const uint32_t factor = 1U << std::min(pacing.probes, 16U);
  if (silence >= day) return true;
  if (pacing.round_trip >= 1min && silence < 2 * pacing.round_trip) return false;
  return silence >= first_probe_after * factor ||
         pacing.quiet_passes + 1 >= first_probe_after_passes * factor;
}

/// An exchange passes over what the peer holds, or a batch that is larger than the stick would never cross.
std::vector<Span> spans_to_send(const Stream& stream, const std::vector<Flight>& flights, Occasion occasion,
                                Time now) {
  const Place start = Place::after(stream.confirmed);
  const Place end = Place::after(stream.made.number);
  if (occasion == Occasion::resend)
    return start < end ? std::vector<Span>{{start, end}} : std::vector<Span>{};
  std::vector<Span> spans;
  Place rest = occasion == Occasion::exchange ? start : stream.sent;
  for (const Flight& flight : flights) {
    if (occasion != Occasion::exchange) {
      const bool is_given_up = flight.lost && std::chrono::abs(now - flight.sent) >= flight.grace;
      if (is_given_up) add_span(spans, {std::max(flight.span.from, start), flight.span.to});
    } else if (flight.arrived) {
      add_span(spans, {rest, flight.span.from});
      rest = std::max(rest, flight.span.to);
    }
  }
  add_span(spans, {rest, end});
  return spans;
}

bool wants_answer(const Stream& stream, Occasion occasion, Duration silence) {
  switch (occasion) {
    case Occasion::pass: return stream.awaits_peer() && probe_is_due(stream.pacing, silence);
    case Occasion::call: return stream.awaits_peer();
    // Our last receipt may have been on a stick that was lost. The answer shows when the peer has one.
    case Occasion::exchange: return stream.awaits_peer() || stream.peer_confirmed < stream.applied.number;
    default: return false;
  }
}

}  // namespace

Duration grace_for(Occasion occasion, uint64_t bytes) {
  constexpr uint64_t too_much_to_send_twice = 10'000'000;
  return occasion == Occasion::exchange && bytes > too_much_to_send_twice ? 7 * day : Duration(0);
}

Plan plan_sending(const Stream& stream, const std::vector<Flight>& flights, const LinkSettings& settings,
                  Occasion occasion, Time now) {
  const bool everything = occasion == Occasion::resend || occasion == Occasion::exchange;
  const Duration silence = silence_of(stream.pacing, now);
  if (!everything && silence < settings.every) return {};
  if (stream.is_open() && stream.has_begun_epoch()) {
    if (auto spans = spans_to_send(stream, flights, occasion, now); !spans.empty())
      return {.spans = std::move(spans)};
  }
  const bool has_news = stream.news != stream.news_told;
  if (!stream.has_clone && !stream.is_refused &&
      (wants_answer(stream, occasion, silence) || stream.owes_probe ||
       (has_news && stream.voices.is_in_doubt())))
    return {.bare = Purpose::probe};
  if (has_news || silence >= day || occasion == Occasion::resend) return {.bare = Purpose::plain};
  return {};
}

}  // namespace packmule
