#include "tests/transports/zeromq_rig.hpp"

namespace packmule::test::carriers {
namespace {

bool has_room(Switchboard& board, const SiteName& child) {
  return board.with_listener([&](Listener& listener) { return listener.has_room(child); });
}

}  // namespace

TEST_CASE("a caller that takes nothing is sent only so much and delays no other", "[transport]") {
  ZeroMqRig rig;
  const auto parent = rig.open(hq);
  size_t sent = 0;
  for (; sent < 1000 && has_room(rig.board, north); ++sent) parent->send(north, "", message_of(1000));
  CHECK(sent == 64);
  CHECK(has_room(rig.board, south));
  CHECK(collect(*rig.open(north)).size() == sent);
  await_condition("there is room again", [&] { return has_room(rig.board, north); });
}

TEST_CASE("a caller that does not stay is sent nothing unless it asks", "[transport]") {
  Switchboard board;
  const auto caller = board.dial(north, false);
  CHECK_FALSE(has_room(board, north));
  CHECK_FALSE(caller->ask());
}

TEST_CASE("a child's later call replaces its earlier one unless it only tries the line", "[transport]") {
  Switchboard board;
  const auto earlier = board.dial(north);
  board.dial(north, false);
  ListeningEnd(board).send(north, "", "MULE 1");
  CallingEnd earlier_end(*earlier);
  CHECK(collect(earlier_end) == Messages{"MULE 1"});

  const auto later = board.dial(north);
  ListeningEnd(board).send(north, "", "MULE 2");
  CallingEnd later_end(*later);
  CHECK(collect(later_end) == Messages{"MULE 2"});
  check_failure(Remedy::try_later, "ended the call", [&] { earlier->ask(); });
}

TEST_CASE("a key that stops working ends its call and opens no other", "[transport]") {
  Switchboard board;
  const auto caller = board.dial(north);
  board.disown(north);
  check_failure(Remedy::try_later, "ended the call", [&] {
    caller->send(hq, "", "MULE");
    caller->flush();
  });
  CHECK_FALSE(has_room(board, north));
  CHECK(ListeningEnd(board).list().empty());
  check_failure(Remedy::person, "does not know this site's key", [&] { board.dial(north); });
}

TEST_CASE("a frame larger than any message ends the call unread", "[transport]") {
  Switchboard board;
  const auto caller = board.dial(north);
  check_failure(Remedy::try_later, "cut off", [&] {
    caller->send(hq, "", message_of(2 * caller->capacity(roomy)));
    caller->flush();
  });
  CHECK(ListeningEnd(board).list().empty());
}

TEST_CASE("messages that the listener's agent leaves lying do not pile up", "[transport]") {
  Switchboard board;
  const auto caller = board.dial(north);
  for (int i = 0; i < 1000; ++i) caller->send(hq, "", "MULE");
  caller->flush();
  CHECK(ListeningEnd(board).list().size() <= 64);
}

TEST_CASE("what came before a call was cut can still be collected", "[transport]") {
  Switchboard board;
  const auto caller = board.dial(north);
  board.line.cut_after(250'000);
  for (unsigned seed = 1; seed <= 4; ++seed) ListeningEnd(board).send(north, "", message_of(100'000, seed));
  size_t count = 0;
  check_failure(Remedy::try_later, "cut off", [&] {
    while (caller->ask()) count = caller->list().size();
  });
  CHECK(count == 2);
}

TEST_CASE("a stalled call times out or ends when asked to", "[transport]") {
  Switchboard board;
  std::atomic<bool> stop = false;
  board.settings.stop = &stop;
  const auto patient = board.dial(north);
  board.line.stall_after(0);
  board.settings.timeout = Duration(1);
  check_failure(Remedy::try_later, "timed out", [&] { board.dial(south); });
  stop = true;
  check_failure(Remedy::try_later, "was stopped", [&] { patient->ask(); });
}

}  // namespace packmule::test::carriers
