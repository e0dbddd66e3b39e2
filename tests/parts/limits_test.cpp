// The limits of docs/limits.md, against a peer that holds a valid key.
#include "delivery/ticket.hpp"
#include "messages/chunk.hpp"
#include "messages/message.hpp"
#include "messages/untrusted.hpp"
#include "tests/catch.hpp"

namespace packmule::test {
namespace {

constexpr size_t megabyte = 1U << 20;

/// Rows that all hold the same blob, in each of `blobs` columns.
ChangeChunk chunk_of(int rows, size_t blobs, Bytes blob) {
  ChangeChunk chunk{{1}, 1, std::vector<ColumnId>(1 + blobs)};
  chunk.changes.reset(1 + blobs);
  for (int id = 7; id < 7 + rows; ++id) {
    const auto row = chunk.changes.add(Action::insert);
    std::ranges::fill(row, Value::blob(blob));
    row[0] = Value::integer(id);
  }
  return chunk;
}

struct Decoding {
  ChunkDecoder decoder;
  ChangeChunk chunk;

  void decode(uint64_t plain_size, const std::string& stored) {
    decoder.decode({ChunkKind::changes, {1}, plain_size, stored.size()}, stored, chunk);
  }
  void decode_plain(const std::string& plain) { decode(plain.size(), plain); }
};

/// The start of a chunk of inserts whose only column is the key.
std::string start_of_rows(size_t count) {
  return to_bytes(1U) + to_bytes(std::vector<ColumnId>(1)) + to_bytes(std::vector<Kind>()) + to_bytes(false) +
         to_bytes(std::vector<Action>(count));
}

/// Any number of equal integers, as planes.
std::string all_equal(int64_t number) { return '\1' + to_bytes(zigzag(number)) + '\0'; }

TEST_CASE("a chunk's header is refused for what it claims") {
  const auto check = [](ChunkKind kind, uint64_t plain, uint64_t stored) {
    ChunkHeader{kind, {1}, plain, stored}.check_sizes();
  };
  CHECK_NOTHROW(check(ChunkKind::changes, 2'000'000'000, 20'000'000));
  CHECK_NOTHROW(check(ChunkKind::changes, 16 * megabyte, 20));
  CHECK_THROWS_WITH(check(ChunkKind::changes, 2'000'000'000, 70'000), says("70.0 kB decompress to 2.0 GB"));
  CHECK_THROWS_WITH(check(ChunkKind::changes, 3'000'000'000, 3'000'000'000), says("the limit is"));
  CHECK_THROWS_WITH(check(ChunkKind::changes, 20, 3'000'000'000), says("decompress to"));
  CHECK_THROWS_WITH(check(ChunkKind::definition, 17 * megabyte, megabyte), says("the limit is"));
}

TEST_CASE_METHOD(Decoding, "a large row of zeros is padded so that it is not taken for a bomb") {
  const std::string zeros(20 * megabyte, '\0');
  const std::string bytes = ChunkEncoder().encode(chunk_of(1, 1, zeros));
  ByteReader in(bytes);
  const auto header = in.take<ChunkHeader>();
  CHECK(header.stored_size < zeros.size() / 99);
  decode(header.plain_size, std::string(in.rest()));
  const bool is_whole = chunk.changes.after[0][1].bytes() == zeros;
  CHECK(is_whole);

  const Bytes unpadded = in.rest().substr(0, in.rest().rfind("\x50\x2a\x4d\x18"));
  CHECK_THROWS_WITH(decode(header.plain_size, std::string(unpadded)), says("decompress to"));
}

TEST_CASE_METHOD(Decoding, "a few bytes cannot stand for any number of rows or columns") {
  const auto integer = to_bytes(Type::integer);
  CHECK_NOTHROW(decode_plain(start_of_rows(16384) + integer + all_equal(1)));
  CHECK_THROWS_WITH(decode_plain(start_of_rows(16385) + integer + all_equal(1)), says("out of range"));
  CHECK_THROWS_WITH(decode_plain(to_bytes(1U) + to_bytes(std::vector<ColumnId>(32768))),
                    says("out of range"));
}

TEST_CASE_METHOD(Decoding, "a dictionary cannot make gigabytes of one word") {
  const auto rows_of = [](size_t count, size_t size) {
    return start_of_rows(count) + to_bytes(Type::text) + '\1' + all_equal(static_cast<int64_t>(size)) +
           std::string(size, 'x') + all_equal(0);
  };
  CHECK_NOTHROW(decode_plain(rows_of(4, megabyte)));
  CHECK_THROWS_WITH(decode_plain(rows_of(16384, megabyte)), says("its values are too large"));
}

TEST_CASE("a sender refuses what a receiver would") {
  const std::string blob(16 * megabyte, 'x');
  CHECK_THROWS_WITH(ChunkEncoder().encode(chunk_of(1, 65, blob)),
                    says("the row with the key 7 holds 1.1 GB, and the limit is 1 GiB"));
  CHECK_THROWS_WITH(ChunkEncoder().encode(TableDefinition{.blueprint = {{{blob}}}}), says("the limit is"));
}

TEST_CASE("a list of empty records is refused before it fills memory") {
  Message message;
  message.receipt.missing.resize(1000);
  CHECK(from_peer<Message>(to_bytes(message)).receipt.missing.size() == 1000);
  constexpr size_t count = 4 * megabyte;
  CHECK_THROWS_WITH(from_peer<std::vector<Span>>(to_bytes(count) + std::string(4 * count, '\0')),
                    says("too long"));
  CHECK_THROWS_WITH(from_peer<std::vector<Span>>(to_bytes(1000U)), says("too long"));
}

TEST_CASE("a definition whose default is no value is refused") {
  const auto decode = [](const std::string& constant) {
    const Outline outline{{{.fallback = Fallback::constant, .constant = constant}}};
    const auto plain = to_bytes(TableDefinition{{{1}, "t", {{"id"}}, 1}, {.outline = outline}});
    return ChunkDecoder().decode_definition({ChunkKind::definition, {1}, plain.size(), plain.size()}, plain);
  };
  CHECK_NOTHROW(decode(to_bytes(Type::null)));
  CHECK_THROWS_WITH(decode(""), says("malformed"));
}

TEST_CASE("a ticket with a right checksum and impossible contents is refused") {
  const Time today{std::chrono::days(20'000)};
  const auto read_with = [&](const std::function<void(Link&)>& change) {
    Ticket ticket =
        make_ticket({.id = {5}, .peer = SiteName("north"), .ticket_expires = today}, SiteName("hq"), {}, {});
    change(ticket.link);
    return read_ticket(ticket_text(ticket), today);
  };
  CHECK_NOTHROW(read_with([](Link&) {}));
  CHECK_THROWS_WITH(read_with([](Link& link) { link.keys.peer = Key{}; }), says("malformed"));
  CHECK_THROWS_WITH(read_with([](Link& link) { link.settings.max_message_size = 0; }), says("malformed"));
  CHECK_THROWS_WITH(read_with([](Link& link) { link.settings.keep = Duration::max(); }), says("malformed"));
  CHECK_THROWS_WITH(read_with([](Link& link) { link.numbers.first = link.numbers.in_fleet; }),
                    says("malformed"));
  CHECK_THROWS_WITH(read_with([](Link& link) { link.ticket_expires = Time::max(); }), says("malformed"));
}

}  // namespace
}  // namespace packmule::test
