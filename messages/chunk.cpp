#include "messages/chunk.hpp"

#include <zstd.h>

#include "messages/columns.hpp"

namespace packmule {
namespace {

// Above anything that the encoder makes: a full chunk, and one more row of SQLite's largest size, old and
// new.
constexpr uint64_t largest_chunk = (uint64_t{2} << 30) + (64U << 20);
constexpr uint64_t most_values = 1U << 20;

// Each zstd block has its own entropy tables, which a shorter section would not pay for.
constexpr size_t shortest_block = 1024;
constexpr size_t worth_compressing = 100;

void decode_actions(ByteReader& in, size_t count, Changes& changes) {
  changes.actions.clear();
  for (size_t i = 0; i < count; ++i) changes.actions.push_back(in.take<Action>());
}

void check_values(const ChangeChunk& chunk) {
  for (size_t i = 0; i < chunk.changes.size(); ++i) {
    const auto usable = [](Value value) { return value.type() > Type::null; };
    if (!std::ranges::all_of(chunk.changes.after[i].first(chunk.key_width), usable))
      malformed("change: it has no key");
  }
}

}  // namespace

void ChunkEncoder::Free::operator()(ZSTD_CCtx* context) const { ZSTD_freeCCtx(context); }
void ChunkDecoder::Free::operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }

ChunkEncoder::ChunkEncoder() : context_(ZSTD_createCCtx()) {}
ChunkDecoder::ChunkDecoder() : context_(ZSTD_createDCtx()) {}

std::string ChunkEncoder::compress(const Sections& plain) {
  std::string stored(ZSTD_compressBound(plain.bytes.size()) + 8 * plain.ends.size(), '\0');
  ZSTD_outBuffer out{stored.data(), stored.size(), 0};
  ZSTD_inBuffer in{plain.bytes.data(), 0, 0};
  const auto compress_to = [&](size_t end, ZSTD_EndDirective directive) {
    in.size = end;
    ensure(ZSTD_compressStream2(context_.get(), &out, &in, directive) == 0, "zstd stays within its bound");
  };
  ZSTD_CCtx_setPledgedSrcSize(context_.get(), plain.bytes.size());
  for (const size_t end : plain.ends) {
    if (end - in.pos >= shortest_block && end < plain.bytes.size()) compress_to(end, ZSTD_e_flush);
  }
  compress_to(plain.bytes.size(), ZSTD_e_end);
  stored.resize(out.pos);
  return stored;
}

std::string ChunkEncoder::frame(ChunkKind kind, TableId table, Sections plain) {
  const size_t plain_size = plain.bytes.size();
  if (plain_size >= worth_compressing) {
    if (auto compressed = compress(plain); compressed.size() < plain_size) plain.bytes.swap(compressed);
  }
  // Only one form is held by now, which matters for a row of many megabytes.
  return to_bytes(ChunkHeader{kind, table, plain_size, plain.bytes.size()}) + plain.bytes;
}

std::string ChunkEncoder::encode(const ChangeChunk& chunk) {
  Sections plain;
  // Growing by doubling would take twice the room for a row of many megabytes.
  plain.bytes.reserve(chunk.changes.after.memory() + chunk.changes.before.memory() + shortest_block);
  ByteWriter out(plain.bytes);
  out.put(chunk.key_width);
  out.put(chunk.column_ids);
  out.put(chunk.kinds);
  out.put(!chunk.changes.before.empty());
  out.put(chunk.changes.actions);
  plain.end_section();
  encode_columns(chunk.changes.after, plain);
  encode_columns(chunk.changes.before, plain);
  return frame(ChunkKind::changes, chunk.table, std::move(plain));
}

std::string ChunkEncoder::encode(const TableDefinition& definition) {
  return frame(ChunkKind::definition, definition.table.id, {to_bytes(definition)});
}

std::string ChunkEncoder::encode(ChunkKind kind, TableId table, std::string record) {
  return frame(kind, table, {std::move(record)});
}

Bytes ChunkDecoder::decompress(const ChunkHeader& header, std::string stored) {
  if (header.plain_size == stored.size()) return plain_ = std::move(stored);
  if (header.plain_size > largest_chunk) malformed("chunk: it is too large");
  plain_.resize(header.plain_size);
  const size_t size =
      ZSTD_decompressDCtx(context_.get(), plain_.data(), plain_.size(), stored.data(), stored.size());
  if (size != header.plain_size) malformed("chunk: it does not decompress");
  return plain_;
}

void ChunkDecoder::decode(const ChunkHeader& header, std::string stored, ChangeChunk& chunk) {
  ByteReader in(decompress(header, std::move(stored)));
  chunk.table = header.table;
  in.get(chunk.key_width);
  in.get(chunk.column_ids);
  in.get(chunk.kinds);
  const size_t width = chunk.column_ids.size();
  if (chunk.key_width == 0 || chunk.key_width > width) malformed("chunk: it has no key");
  if (!chunk.kinds.empty() && chunk.kinds.size() != width) malformed("chunk: its kinds are not its columns'");
  const bool has_old_values = in.take<bool>();
  const size_t count = in.at_most(most_values / width);
  decode_actions(in, count, chunk.changes);
  chunk.changes.after.reset(width, count);
  chunk.changes.before.reset(width, has_old_values ? count : 0);
  decode_columns(in, chunk.changes.after);
  decode_columns(in, chunk.changes.before);
  check_values(chunk);
}

TableDefinition ChunkDecoder::decode_definition(const ChunkHeader& header, std::string stored) {
  auto definition = from_bytes<TableDefinition>(decompress(header, std::move(stored)));
  const size_t sent = definition.table.stored_width();
  if (definition.table.key_width == 0 || definition.table.key_width > sent ||
      !std::ranges::is_sorted(definition.table.columns, {}, &Column::generated) ||
      sent != definition.blueprint.outline.columns.size()) {
    malformed("definition of a table");
  }
  return definition;
}

}  // namespace packmule
