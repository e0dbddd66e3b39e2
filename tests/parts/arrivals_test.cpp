// What a link keeps of pieces that it cannot use yet, and how it tells a clone from a restore.
#include "delivery/inbox.hpp"
#include "tests/catch.hpp"
#include "tests/support/scratch.hpp"

namespace packmule::test {
namespace {

TEST_CASE("early pieces past the limit are dropped, and still show as missing") {
  const Scratch scratch;
  Store store(scratch / "");
  auto writer = store.write();
  const LinkId link{1};
  Stream stream;
  const auto piece_of = [](uint64_t batch) { return Piece{{.id = {{batch}, {batch}}, .size = 1}, 0, "x"}; };
  REQUIRE(store_piece(writer, link, stream, piece_of(2), {}));
  CHECK(stream.early_bytes == 16U << 10);

  stream.early_bytes = uint64_t{16} << 30;
  REQUIRE(store_piece(writer, link, stream, piece_of(3), {}));
  CHECK(missing_spans(writer, link, {}, 10) ==
        std::vector<Span>{{{{1}, 0}, {{2}, 0}}, {{{3}, 0}, Place::never()}});

  REQUIRE(store_piece(writer, link, stream, piece_of(1), {}));
  CHECK(stream.early_bytes == 0);
  REQUIRE(store_piece(writer, link, stream, piece_of(3), {}));
  CHECK(whole_batches(writer, link, {}).size() == 3);
}

TEST_CASE("a batch cannot be cut into ever more holes") {
  const Scratch scratch;
  Store store(scratch / "");
  auto writer = store.write();
  const BatchHeader header{.id = {{1}, {1}}, .size = 30'000};
  const Tape tape = tape_of(LinkId{1}, header.id.number);
  auto batch = ArrivingBatch::expecting(header, {});
  batch.holes.clear();
  for (uint64_t from = 0; from < header.size; from += 3) batch.holes.push_back({from, from + 3});
  batch.fill(writer, tape, {header, 1, "x"});
  CHECK(batch.holes.size() == 10'000);
  const std::string whole(header.size, 'x');
  batch.fill(writer, tape, {header, 0, whole});
  CHECK(batch.is_whole());
}

TEST_CASE("only a voice that speaks in the midst of the present one is a second site") {
  const BatchId old_voice{};
  const BatchId present{Epoch{1}.start().number.next(), {7}};
  Voices voices;
  voices.hear(present, 100);
  voices.hear(old_voice, 90);  // It was long on its way.
  voices.hear(present, 120);
  CHECK_FALSE(voices.is_in_doubt());

  voices.hear(old_voice, 130);
  CHECK(voices.is_in_doubt());
  CHECK_FALSE(voices.are_two());
  SECTION("a restored site answers anew") {
    voices.hear({Epoch{2}.start().number.next(), {8}}, 140);
    voices.hear(present, 125);
    CHECK_FALSE(voices.is_in_doubt());
  }
  SECTION("a clone leaves the first site speaking") {
    voices.hear(present, 140);
    CHECK(voices.are_two());
  }
}

}  // namespace

}  // namespace packmule::test
