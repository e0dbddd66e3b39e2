// The first byte says which end receives, and the second what the rest is: a file at the carrier, or a list
// of messages as a holder of a valid key could write them. The end takes each into a real queue, and answers
// it.
#include "messages/message.hpp"
#include "delivery/cutting.hpp"
#include "delivery/inbox.hpp"
#include "delivery/opening.hpp"
#include "delivery/outbox.hpp"
#include "delivery/plan.hpp"
#include "delivery/receipts.hpp"
#include "delivery/standing.hpp"
#include "delivery/strays.hpp"
#include "fuzz/fuzzer.hpp"
#include "messages/untrusted.hpp"
#include "tests/simulator/dice.hpp"
#include "tests/support/scratch.hpp"

namespace packmule::fuzz {
namespace {

constexpr char as_file = 0;
constexpr char as_contents = 1;
constexpr Time today{std::chrono::days(20'000)};
constexpr uint64_t batch_size = 300;

struct Letter {
  MessageNumber number;
  Message message;

  static auto fields(auto& self) { return std::tie(self.number, self.message); }
};

/// Either end has sent three batches. No input is ever committed, so each meets the same queue.
class Ends {
 public:
  Ends() {
    const LinkKeys parent = LinkKeys::make(dice_);
    const LinkKeys child{parent.ticket_secret, LinkKeys::make(dice_).seed, parent.public_key()};
    add_link({.id = {1}, .way = Way::down, .keys = {parent.ticket_secret, parent.seed, child.public_key()}});
    add_link({.id = {2}, .way = Way::up, .keys = child, .acquainted = true});
  }

  const Link& link(Way way) const { return links_[static_cast<size_t>(way)]; }
  StoreWriter write() { return store_.write(); }

  std::string seal_for(const Link& to, const Letter& letter) {
    const Way way = to.leads_to_child() ? Way::up : Way::down;
    const Sealer& sealer = sealers_[static_cast<size_t>(way)];
    return sealer.seal({.link = to.id, .way = way, .number = letter.number, .holder = sealer.holder()},
                       to_bytes(letter.message), dice_);
  }

  /// An error after a message has opened would fail all that was collected with it, on every pass.
  void receive(StoreWriter& store, const Link& link, Bytes file, Opener& opener) {
    ByteReader in(file);
    const Envelope envelope = read_envelope(in);
    if (envelope.way == link.way || !holds_key(link, envelope)) return;
    const Opened opened = opener.open(link, envelope, file);
    try {
      take_message(store, link, envelope, from_bytes<Message>(opened.plain), today);
    } catch (const Error& error) {
      throw std::logic_error(error.about("a message that opened cannot be taken").what());
    }
  }

  void answer(const StoreReader& store, const Link& link) {
    const Stream stream = stream_of(store, link.id);
    Cutter cutter(store, link, stream, smallest_size_limit, today, dice_);
    const auto check_size = [](const Outgoing& message) {
      ensure(message.bytes.size() <= smallest_size_limit, "an answer keeps to the link's limit");
    };
    check_size(cutter.bare(Purpose::probe));
    for (const Occasion occasion : {Occasion::pass, Occasion::exchange}) {
      for (Span span :
           plan_sending(stream, Flights::all(store, link.id), link.settings, occasion, today).spans) {
        while (span.from < span.to) {
          const Outgoing message = cutter.cut(span);
          check_size(message);
          span.from = message.span.to;
        }
      }
    }
  }

 private:
  void add_link(const Link& link) {
    links_.push_back(link);
    sealers_.emplace_back(link.keys, link.way);
    Staging staging(store_);
    StagedBody body;
    staging.append(body, std::string(batch_size, 'x'));
    auto store = store_.write();
    staging.finish(store);
    change_stream(store, link.id, [&](Stream& stream) {
      for (uint64_t number = 1; number <= 3; ++number) {
        add_batch(store, link.id, stream, body, {.id = {.token = {number}}}, today);
        stream.sent = Place::after({number});
        stream.last_number = {number};
        Flights::keep(store, link.id, {{{{number}, 0}, stream.sent}, {number}, today});
      }
    });
    store.commit();
  }

  test::Dice dice_{1};
  test::Scratch scratch_;
  Store store_{scratch_.path()};
  std::vector<Link> links_;
  std::vector<Sealer> sealers_;
};

Ends& ends() {
  static Ends both;
  return both;
}

/// A batch that counts as whole must be all there.
void read_arrivals(const StoreReader& store, LinkId link) {
  std::string bytes;
  for (const BatchHeader& batch : whole_batches(store, link, stream_of(store, link).awaited_after().number))
    tape_of(link, batch.id.number).read(store, 0, batch.size, bytes);
  for (const ArrivingBatch& stray : Strays::all(store, link)) {
    if (stray.is_whole()) tape_of_stray(link, stray.header.id).read(store, 0, stray.header.size, bytes);
  }
}

void tidy(StoreWriter& store, const Link& link) {
  change_stream(store, link.id, [&](Stream& stream) {
    free_batches(store, link.id, stream, Duration(0), today);
    free_arrivals(store, link.id, stream, Duration(0), today);
    free_strays(store, link.id, stream, Duration(0), today);
  });
  touch(standing_of(store, link, today).trouble);
}

std::vector<Letter> sample_letters(Epoch epoch) {
  const BatchId start = epoch.start();
  const BatchHeader first{.id = {start.number.next(), {11}}, .previous = start.token, .size = 10};
  const BatchHeader second{.id = {first.id.number.next(), {12}}, .previous = {11}, .size = 3};
  const Receipt receipt{.applied = epoch.count == 0 ? BatchId{{1}, {1}} : start,
                        .seen = {3},
                        .missing = {{{{2}, 0}, {{2}, 100}}, {{{4}, 0}, Place::never()}}};
  return {
      {{2}, {.epoch = epoch, .receipt = receipt, .pieces = {{first, 7, "789"}, {second, 0, "abc"}}}},
      {{1}, {.epoch = epoch, .receipt = receipt, .pieces = {{first, 0, "0123456"}}}},
      {{3}, {.purpose = Purpose::probe, .date = 5, .epoch = epoch, .voice = first.id, .receipt = receipt}}};
}

}  // namespace

std::vector<std::string> seeds() {
  std::vector<std::string> all;
  for (const Way way : {Way::down, Way::up}) {
    all.push_back(to_bytes(way) + as_file + ends().seal_for(ends().link(way), sample_letters({}).front()));
    for (const Epoch epoch : {Epoch(), Epoch{1, {9}}})
      all.push_back(to_bytes(way) + as_contents + to_bytes(sample_letters(epoch)));
  }
  return all;
}

void feed(Bytes input) {
  ByteReader in(input);
  const Link& link = ends().link(in.take<Way>());
  auto store = ends().write();
  if (in.byte() == as_file) {
    Opener opener;
    if (!is_incomplete(in.rest())) ends().receive(store, link, in.rest(), opener);
    return;
  }
  static Opener opener;
  for (const Letter& letter : from_peer<std::vector<Letter>>(in.rest()))
    ends().receive(store, link, ends().seal_for(link, letter), opener);
  try {
    read_arrivals(store, link.id);
    tidy(store, link);
    ends().answer(store, link);
  } catch (const Error& error) {
    throw std::logic_error(error.about("the link cannot go on").what());
  }
}

}  // namespace packmule::fuzz
