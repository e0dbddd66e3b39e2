// The first byte says what the rest is: a batch's body as it travels, or one chunk's kind and plain bytes.
// Those are then compressed, since changing compressed bytes at random seldom gets past zstd.
#include <zstd.h>

#include "fuzz/fuzzer.hpp"
#include "messages/chunk.hpp"
#include "messages/survey.hpp"
#include "model/packing.hpp"

namespace packmule::fuzz {
namespace {

constexpr char as_body = 0;
constexpr char as_plain_chunk = 1;

std::string compressed_chunk(ChunkKind kind, Bytes plain) {
  std::string stored(ZSTD_compressBound(plain.size()), '\0');
  stored.resize(ZSTD_compress(stored.data(), stored.size(), plain.data(), plain.size(), 1));
  if (stored.size() >= plain.size()) stored = plain;
  return to_bytes(ChunkHeader{kind, {1}, plain.size(), stored.size()}) + stored;
}

std::string plain_seed(Bytes chunk) {
  ByteReader in(chunk);
  const auto header = in.take<ChunkHeader>();
  std::string plain(in.rest());
  plain.resize(header.plain_size);
  if (header.stored_size < header.plain_size)
    ZSTD_decompress(plain.data(), plain.size(), in.rest().data(), in.rest().size());
  return as_plain_chunk + to_bytes(header.kind) + plain;
}

/// With enough rows, each column takes another of the encoder's ways.
ChangeChunk sample_changes(int count, bool has_old_values) {
  ChangeChunk chunk{{1}, 1, {{1}, {2}, {3}, {4}, {5}, {6}}};
  if (has_old_values) chunk.kinds.assign(chunk.column_ids.size(), Kind::text);
  chunk.changes.reset(chunk.column_ids.size());
  for (int i = 0; i < count; ++i) {
    const std::array row = {Value::integer(1000 * i),
                            Value::integer(i * 77 % 13),
                            Value::real(i / 4.0),
                            Value::text(i % 2 == 0 ? "north" : "south"),
                            Value::blob(Bytes("0123456789").substr(static_cast<size_t>(i % 10))),
                            i % 3 == 0 ? Value::null() : Value::real(1.0 / 3)};
    chunk.changes.add_borrowed({Action::update, row, has_old_values ? Row(row) : Row()});
  }
  return chunk;
}

TableDefinition sample_definition() {
  const Outline outline{
      {{Kind::integer}, {.fallback = Fallback::constant, .constant = packed(std::array{Value::text("new")})}},
      {{{"state"}, true}},
      {{{"state"}, "states", {"name"}}}};
  return {{{1}, "orders", {{"id", "INTEGER"}, {"state", "TEXT"}}, 1},
          {{{"CREATE TABLE orders (id INTEGER PRIMARY KEY, state TEXT)"}}, {}, outline}};
}

bool same_rows(const Rows& a, const Rows& b) {
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (!same(a[i], b[i])) return false;
  }
  return a.size() == b.size();
}

/// Whatever was accepted must travel on to another site as it is.
void relay(const ChangeChunk& chunk) {
  static ChunkEncoder encoder;
  static ChunkDecoder decoder;
  ChangeChunk again;
  try {
    const std::string bytes = encoder.encode(chunk);
    ByteReader in(bytes);
    const auto header = in.take<ChunkHeader>();
    decoder.decode(header, std::string(in.rest()), again);
  } catch (const Error& error) {
    throw std::logic_error(error.about("a chunk cannot be relayed").what());
  }
  ensure(again.changes.actions == chunk.changes.actions &&
             same_rows(again.changes.after, chunk.changes.after) &&
             same_rows(again.changes.before, chunk.changes.before),
         "a chunk is relayed as it is");
}

void use(const TableDefinition& definition) {
  const Outline& outline = definition.blueprint.outline;
  for (const std::string& name : definition.table.key_names()) touch(name);
  for (const size_t i : outline.declared_order()) {
    touch(definition.table.columns[i].name);
    if (outline.columns[i].fallback == Fallback::constant)
      touch(show(unpack(outline.columns[i].constant)[0]));
  }
}

void read_body(Bytes body) {
  constexpr size_t most_worth_relaying = 100'000;
  ChunkDecoder decoder;
  ChangeChunk chunk;
  for (ByteReader in(body); !in.rest().empty();) {
    const auto header = in.take<ChunkHeader>();
    std::string stored(in.raw(header.stored_size));
    switch (header.kind) {
      case ChunkKind::definition: use(decoder.decode_definition(header, std::move(stored))); break;
      case ChunkKind::changes:
        decoder.decode(header, std::move(stored), chunk);
        if (chunk.changes.memory() <= most_worth_relaying) relay(chunk);
        break;
      case ChunkKind::survey: decoder.decode_record<Survey>(header, std::move(stored)); break;
      case ChunkKind::checksums: decoder.decode_record<TableChecksums>(header, std::move(stored)); break;
      case ChunkKind::findings: decoder.decode_record<Findings>(header, std::move(stored)); break;
      case ChunkKind::replay: decoder.decode_record<Replay>(header, std::move(stored)); break;
      case ChunkKind::ranges: decoder.decode_record<Ranges>(header, std::move(stored)); break;
      case ChunkKind::script: decoder.decode_record<Script>(header, std::move(stored)); break;
      default: decoder.decode_record<Gap>(header, std::move(stored));
    }
  }
}

}  // namespace

std::vector<std::string> seeds() {
  ChunkEncoder encoder;
  std::vector<std::string> all = {{as_body}};
  for (const std::string& chunk :
       {encoder.encode(sample_definition()),
        encoder.encode(ChunkKind::whole_begins, {1}, to_bytes(Gap::unseen)),
        encoder.encode(ChunkKind::survey, {}, to_bytes(Survey{.ancestry = {{1}, {{2}, {3}}}})),
        encoder.encode(ChunkKind::checksums, {1}, to_bytes(TableChecksums{"12345678"})),
        encoder.encode(ChunkKind::findings, {}, to_bytes(Findings{.common = BatchId{{1}, {2}}})),
        encoder.encode(ChunkKind::replay, {}, to_bytes(Replay{})),
        encoder.encode(ChunkKind::ranges, {1}, to_bytes(Ranges{8, {1, 5}})),
        encoder.encode(ChunkKind::script, {}, to_bytes(Script{{1}, "ANALYZE"})),
        encoder.encode(sample_changes(1, true)), encoder.encode(sample_changes(40, false)),
        encoder.encode(sample_changes(20, true))}) {
    all.front() += chunk;
    all.push_back(as_body + chunk);
    all.push_back(plain_seed(chunk));
  }
  return all;
}

void feed(Bytes input) {
  ByteReader in(input);
  if (in.byte() == as_body) return read_body(in.rest());
  const auto kind = in.take<ChunkKind>();
  read_body(compressed_chunk(kind, in.rest()));
}

}  // namespace packmule::fuzz
