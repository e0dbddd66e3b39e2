#include "delivery/sending.hpp"

#include <future>

#include "delivery/cutting.hpp"
#include "delivery/outbox.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace packmule {
namespace {

constexpr Duration quick_refusal{1};
/// After a message this large, the next is sealed while the carrier takes this one.
constexpr size_t worth_a_thread = 500'000;

/// What one link gave its carrier.
struct Dispatch {
  LinkId link;
  Stream before;
  std::vector<Flight> earlier;
  Plan plan;
  std::vector<Flight> flights;
  MessageNumber last_number;
  size_t messages = 0;
  uint64_t bytes = 0;
  bool told_intruder = false;
};

uint64_t bytes_in(const StoreReader& store, LinkId link, const std::vector<Span>& spans) {
  uint64_t bytes = 0;
  for (const auto& [from, to] : spans) {
    for (BatchNumber batch = from.batch; batch < to.batch; batch = batch.next())
      bytes += MadeBatches::get(store, link, batch).value().header.size;
    bytes = bytes + to.offset - from.offset;
  }
  return bytes;
}

void carry_out(const Post& post, const StoreReader& store, const Link& link, Transport& transport,
               Dispatch& dispatch) {
  const size_t capacity = std::min(transport.capacity(link.settings.max_message_size), largest_message);
  Cutter cutter(store, link, dispatch.before, capacity, post.clock.finely(), post.random);
  const auto hand_over = [&](const Outgoing& message) {
    transport.send(link.peer, message.name, message.bytes);
    dispatch.last_number = message.number;
    dispatch.bytes += message.bytes.size();
    ++dispatch.messages;
  };
  const uint64_t owed = post.report.is_watched() ? bytes_in(store, link.id, dispatch.plan.spans) : 0;
  for (Span span : dispatch.plan.spans) {
    std::future<Outgoing> next;
    while (span.from < span.to && transport.has_room(link.peer)) {
      const Outgoing message = next.valid() ? next.get() : cutter.cut(span);
      span.from = message.span.to;
      if (span.from < span.to && message.bytes.size() >= worth_a_thread)
        next = std::async(std::launch::async, &Cutter::cut, &cutter, span);
      hand_over(message);
      post.report.headway(
          Headway{link.peer.text() + ": sending", {}, dispatch.bytes}.with_share(dispatch.bytes, owed));
      dispatch.flights.push_back({message.span, message.number, post.clock.now()});
    }
  }
  if (dispatch.plan.bare) hand_over(cutter.bare(*dispatch.plan.bare));
  if (dispatch.before.intruder) {
    const Outgoing refusal = cutter.refusal(*dispatch.before.intruder);
    transport.send(link.peer, refusal.name, refusal.bytes);
    dispatch.told_intruder = true;
  }
  if (dispatch.messages == 0) return;
  post.report.progress(fmt::format("{}: sent {} ({})", link.peer.text(),
                                   counted(dispatch.messages, "message"), show_size(dispatch.bytes)));
}

/// The new flights take the place of the earlier ones that they cover.
void note_flights(StoreWriter& store, const Dispatch& dispatch, Occasion occasion, Stream& stream) {
  const Place start = Place::after(stream.confirmed);
  std::vector<Span> covered;
  for (const Flight& flight : dispatch.flights) add_span(covered, flight.span);
  for (const Flight& flight : dispatch.earlier) {
    const auto cover = std::ranges::lower_bound(covered, flight.span.to, {}, &Span::to);
    if (cover != covered.end() && cover->from <= std::max(flight.span.from, start))
      Flights::drop(store, dispatch.link, flight);
  }
  for (Flight flight : dispatch.flights) {
    flight.grace = grace_for(occasion, dispatch.bytes);
    if (flight.span.to > start) Flights::keep(store, dispatch.link, flight);
    stream.sent = std::max(stream.sent, flight.span.to);
  }
}

void note(StoreWriter& store, const Dispatch& dispatch, Occasion occasion, Time now) {
  if (!Links::get(store, dispatch.link)) return;
  change_stream(store, dispatch.link, [&](Stream& stream) {
    if (dispatch.told_intruder) stream.intruder.reset();
    if (stream.epoch != dispatch.before.epoch) return;
    if (dispatch.messages == 0) {
      if (occasion == Occasion::pass && stream.awaits_peer()) ++stream.pacing.quiet_passes;
      return;
    }
    note_flights(store, dispatch, occasion, stream);
    stream.last_number = std::max(stream.last_number, dispatch.last_number);
    stream.news_told = dispatch.before.news;
    if (dispatch.before.owes_probe) stream.owes_probe = false;
    stream.pacing.last_sent = now;
    stream.pacing.quiet_passes = 0;
    if (dispatch.plan.bare == Purpose::probe) ++stream.pacing.probes;
  });
}

}  // namespace

void send(const Post& post, Transport& transport, const std::vector<LinkId>& links, Occasion occasion) {
  std::vector<Dispatch> dispatches;
  std::optional<Error> failure;
  for (const LinkId id : links) {
    const auto store = post.store.read();
    const auto link = Links::get(store, id);
    if (!link) continue;
    Dispatch dispatch{id, stream_of(store, id), Flights::all(store, id)};
    dispatch.plan =
        plan_sending(dispatch.before, dispatch.earlier, link->settings, occasion, post.clock.now());
    const bool speaks =
        (!dispatch.plan.empty() || dispatch.before.intruder) && transport.has_room(link->peer);
    const Time start = post.clock.now();
    try {
      if (speaks) carry_out(post, store, *link, transport, dispatch);
    } catch (const Error& error) {
      failure = error.remedy() == Remedy::try_later ? error : error.about(link->peer.text());
    }
    const bool dispatch_was_futile = dispatch.messages == 0;
    if (speaks || (occasion == Occasion::pass && dispatch.before.awaits_peer()))
      dispatches.push_back(std::move(dispatch));
    // One full mailbox must not stop the others' mail, but a dead server would cost every link a time-out.
    if (failure && dispatch_was_futile && post.clock.now() - start > quick_refusal) break;
  }
  try {
    if (!failure || std::ranges::any_of(dispatches, &Dispatch::messages)) transport.flush();
  } catch (const Error& error) {
    if (!failure) failure = error;
  }
  if (!dispatches.empty()) {
    auto store = post.store.write();
    for (const Dispatch& dispatch : dispatches) note(store, dispatch, occasion, post.clock.now());
    store.commit();
  }
  if (failure) throw Error(*failure);
}

}  // namespace packmule
