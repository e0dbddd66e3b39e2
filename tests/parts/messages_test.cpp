#include <cmath>

#include "delivery/ticket.hpp"
#include "messages/chunk.hpp"
#include "tests/catch.hpp"
#include "tests/simulator/dice.hpp"

namespace packmule::test {
namespace {

/// Each style drives one of the encoder's choices, and the last mixes them all.
Value draw_value(Dice& dice, int style, size_t row, Rows& keeper) {
  constexpr auto largest = std::numeric_limits<int64_t>::max();
  switch (style == 8 ? dice.below(8) : style) {
    case 0: return Value::integer(static_cast<int64_t>(row) * 3 + dice.below(2));
    case 1: return Value::integer(dice.pick<int64_t>({largest, -largest - 1, 0, -1, dice.below(1000)}));
    case 2: return Value::real(dice.below(100'000) / 100.0);
    case 3: return Value::real(dice.pick<double>({0.1 + 0.2, -0.0, HUGE_VAL, -HUGE_VAL, 5e-324, 1e300, 2}));
    case 4: return Value::text(dice.pick<Bytes>({"north", "south", ""}));
    case 5:
      return keeper.keep(
          Value::blob(std::string(static_cast<size_t>(dice.below(40)), static_cast<char>(dice.below(256)))));
    case 6: return Value::null();
    default: return {};
  }
}

ChangeChunk draw_chunk(Dice& dice) {
  ChangeChunk chunk{{7}, 1, {{0}, {2}, {3}, {9}}};
  chunk.changes.reset(4);
  const bool has_old_values = dice.chance(0.5);
  const std::array styles = {dice.below(9), dice.below(9), dice.below(9), dice.below(9)};
  for (size_t row = 0, count = dice.pick<size_t>({1, 15, 16, 17, 3000}); row < count; ++row) {
    const auto after = chunk.changes.add(static_cast<Action>(dice.below(7)));
    const auto before = has_old_values ? chunk.changes.before.add() : std::span<Value>();
    for (size_t i = 0; i < after.size(); ++i)
      after[i] = draw_value(dice, i == 0 ? 0 : styles[i], row, chunk.changes.after);
    for (Value& value : before) value = draw_value(dice, styles[0], row, chunk.changes.before);
  }
  return chunk;
}

void decode(ChunkDecoder& decoder, Bytes bytes, ChangeChunk& chunk) {
  ByteReader in(bytes);
  const auto header = in.take<ChunkHeader>();
  decoder.decode(header, std::string(in.rest()), chunk);
}

TEST_CASE("every value comes out of a chunk with its type and its bits") {
  const uint64_t seed = GENERATE(range(1U, 60U));
  CAPTURE(seed);
  Dice dice(seed);
  const ChangeChunk sent = draw_chunk(dice);
  ChunkDecoder decoder;
  ChangeChunk got;
  decode(decoder, ChunkEncoder().encode(sent), got);
  REQUIRE(got.changes.actions == sent.changes.actions);
  CHECK(got.column_ids == sent.column_ids);
  size_t differing = 0;
  for (size_t i = 0; i < sent.changes.size(); ++i) {
    if (!same(got.changes[i].after, sent.changes[i].after) ||
        !same(got.changes[i].before, sent.changes[i].before))
      ++differing;
  }
  CHECK(differing == 0);
}

TEST_CASE("a chunk that is cut or damaged is refused or read and never crashes") {
  Dice dice(1);
  ChunkEncoder encoder;
  ChunkDecoder decoder;
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string bytes = encoder.encode(draw_chunk(dice));
    bytes[static_cast<size_t>(dice.below(std::min<size_t>(bytes.size(), 80)))] =
        static_cast<char>(dice.below(128));
    if (dice.chance(0.3)) bytes.resize(bytes.size() / 2);
    try {
      ChangeChunk chunk;
      decode(decoder, bytes, chunk);
    } catch (const Error& error) {
      CHECK(error.remedy() == Remedy::put_aside);
      ++refused;
    }
  }
  CHECK(refused > 100);
}

struct TwoEnds {
  Dice dice{1};
  LinkKeys parent = LinkKeys::make(dice);
  LinkKeys child = holder_of_ticket();

  LinkKeys holder_of_ticket() {
    return {.ticket_secret = parent.ticket_secret,
            .seed = LinkKeys::make(dice).seed,
            .peer = parent.public_key()};
  }
  std::string seal_down(const LinkKeys& keys) {
    const Sealer sealer(keys, Way::down);
    return sealer.seal({.link = {5}, .number = {1}, .holder = sealer.holder()}, "the rows", dice);
  }
};

TEST_CASE_METHOD(TwoEnds, "a message with any one bit changed does not open") {
  if (GENERATE(false, true)) parent.peer = child.public_key();
  const std::string message = seal_down(parent);
  const Sealer opener(child, Way::up);
  REQUIRE(opener.open(message) == "the rows");
  for (size_t bit = 0; bit < message.size() * 8; ++bit) {
    std::string damaged = message;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    REQUIRE_THROWS_AS(opener.open(damaged), Error);
  }
}

TEST_CASE_METHOD(TwoEnds, "a copy of the ticket forges nothing and opens nothing after first contact") {
  const LinkKeys thief = holder_of_ticket();
  CHECK_THROWS_WITH(Sealer(child, Way::up).open(seal_down({thief.ticket_secret, thief.seed})),
                    says("forged"));
  parent.peer = child.public_key();
  CHECK_THROWS_WITH(Sealer(thief, Way::up).open(seal_down(parent)), says("forged"));
}

TEST_CASE_METHOD(TwoEnds, "every start of a message is taken for one that is still being copied") {
  const std::string message = seal_down(parent);
  CHECK_FALSE(is_incomplete(message));
  for (size_t size = 0; size < message.size(); ++size) REQUIRE(is_incomplete(message.substr(0, size)));
  CHECK(is_incomplete(message.substr(0, 40) + std::string(message.size() - 40, '\0')));
  CHECK_FALSE(is_incomplete("Dear colleague"));
}

TEST_CASE_METHOD(TwoEnds, "a ticket is good until it expires") {
  const Time end{std::chrono::days(20'000)};
  const auto text = ticket_text(make_ticket(
      {.id = {5}, .peer = SiteName("north"), .keys = parent, .ticket_expires = end}, SiteName("hq"), {}, {}));
  CHECK(read_ticket(text, end).child.text() == "north");
  CHECK(read_ticket(text, end).link.keys.seed != parent.seed);
  CHECK_THROWS_WITH(read_ticket(text, end + Duration(1)), says("expired at 2024-10-04T00:00:00Z"));
}

}  // namespace
}  // namespace packmule::test
