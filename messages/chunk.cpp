#include "messages/chunk.hpp"

#include <zstd.h>

#include "messages/columns.hpp"
#include "messages/untrusted.hpp"
#include "model/packing.hpp"
#include "model/units.hpp"

namespace packmule {
namespace {

// docs/limits.md states these. The encoder keeps to them all, so only a peer that cheats is refused.
constexpr uint64_t largest_row = 1U << 30;
constexpr uint64_t ordinary_chunk = 16U << 20;                        // Only a large row makes one larger.
constexpr uint64_t largest_chunk = ordinary_chunk + 2 * largest_row;  // It may travel old and new.
constexpr uint64_t most_expansion = 100;                              // Of one that is larger than ordinary.
constexpr uint64_t most_rows = 16384;
constexpr uint64_t most_columns = 32767;
constexpr uint64_t most_values = 1U << 20;

// Each zstd block has its own entropy tables, which a shorter section would not pay for.
constexpr size_t shortest_block = 1024;
constexpr size_t worth_compressing = 100;

uint64_t largest_of(ChunkKind kind) { return kind == ChunkKind::changes ? largest_chunk : ordinary_chunk; }

uint64_t least_stored(uint64_t plain_size) {
  return plain_size > ordinary_chunk ? plain_size / most_expansion : 0;
}

/// Adds a frame that zstd passes over.
void pad(std::string& stored, size_t least) {
  if (stored.size() >= least) return;
  const size_t padding = least - stored.size();
  for (const size_t word : {size_t{ZSTD_MAGIC_SKIPPABLE_START}, padding}) {
    for (int shift = 0; shift < 32; shift += 8) stored += static_cast<char>(word >> shift);
  }
  stored.append(padding, '\0');
}

uint64_t bytes_in(Row row) {
  uint64_t size = 0;
  for (const Value value : row) size += value.has_bytes() ? value.bytes().size() : 0;
  return size;
}

/// Of the text and blobs of all the rows. Throws with `remedy` for a row that is too large.
uint64_t bytes_in(const ChangeChunk& chunk, Remedy remedy) {
  uint64_t total = 0;
  for (size_t i = 0; i < chunk.changes.size(); ++i) {
    const Change change = chunk.changes[i];
    for (const uint64_t size : {bytes_in(change.after), bytes_in(change.before)}) {
      total += size;
      if (size <= largest_row) continue;
      throw Error(
          remedy,
          fmt::format("the row with the key {} holds {}, and the limit is 1 GiB", show(change.after[0]),
                      show_size(size)),
          "Nothing is lost. Make the row smaller, or leave its large columns out of the publication.");
    }
  }
  return total;
}

template <class T>
void decode_list(ByteReader& in, uint64_t most, std::vector<T>& items) {
  items.resize(in.at_most(most));
  for (T& item : items) in.get(item);
}

void check_values(const ChangeChunk& chunk, uint64_t plain_size) {
  for (size_t i = 0; i < chunk.changes.size(); ++i) {
    const auto usable = [](Value value) { return value.type() > Type::null; };
    if (!std::ranges::all_of(chunk.changes.after[i].first(chunk.key_width), usable))
      malformed("change: it has no key");
  }
  // A dictionary could name one long word in every row.
  if (bytes_in(chunk, Remedy::put_aside) > plain_size + ordinary_chunk)
    malformed("chunk: its values are too large");
}

bool has_its_default(const ColumnOutline& column) {
  if (column.fallback != Fallback::constant) return true;
  ByteReader in(column.constant);
  return unpack_value(in).present() && in.rest().empty();
}

}  // namespace

void ChunkHeader::check_sizes() const {
  if (plain_size > largest_of(kind)) {
    malformed(fmt::format("chunk: it claims to hold {}, and the limit is {}", show_size(plain_size),
                          show_size(largest_of(kind))));
  }
  if (stored_size > plain_size || stored_size < least_stored(plain_size)) {
    malformed(fmt::format("chunk: it claims that {} decompress to {}", show_size(stored_size),
                          show_size(plain_size)));
  }
}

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
  pad(stored, least_stored(plain.bytes.size()));
  return stored;
}

std::string ChunkEncoder::frame(ChunkKind kind, TableId table, Sections plain) {
  const size_t plain_size = plain.bytes.size();
  if (plain_size > largest_of(kind)) {
    throw Error(Remedy::person,
                fmt::format("a table's definition or a script takes {}, and the limit is {}",
                            show_size(plain_size), show_size(largest_of(kind))),
                "Nothing is lost. Make it smaller, and run again.");
  }
  if (plain_size >= worth_compressing) {
    if (auto compressed = compress(plain); compressed.size() < plain_size) plain.bytes.swap(compressed);
  }
  // Only one form is held by now, which matters for a row of many megabytes.
  return to_bytes(ChunkHeader{kind, table, plain_size, plain.bytes.size()}) + plain.bytes;
}

std::string ChunkEncoder::encode(const ChangeChunk& chunk) {
  const uint64_t value_bytes = bytes_in(chunk, Remedy::person);
  const size_t count = chunk.changes.size();
  ensure(count <= most_rows && count * chunk.column_ids.size() <= most_values,
         "a full chunk gets no more rows");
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
  ensure(value_bytes <= plain.bytes.size() + ordinary_chunk, "a full chunk gets no more bytes");
  return frame(ChunkKind::changes, chunk.table, std::move(plain));
}

std::string ChunkEncoder::encode(const TableDefinition& definition) {
  return frame(ChunkKind::definition, definition.table.id, {to_bytes(definition)});
}

std::string ChunkEncoder::encode(ChunkKind kind, TableId table, std::string record) {
  return frame(kind, table, {std::move(record)});
}

Bytes ChunkDecoder::decompress(const ChunkHeader& header, std::string stored) {
  header.check_sizes();
  if (header.plain_size == stored.size()) return plain_ = std::move(stored);
  if (ZSTD_getFrameContentSize(stored.data(), stored.size()) != header.plain_size)
    malformed("chunk: it does not decompress");
  try {
    plain_.resize(header.plain_size);
  } catch (const std::bad_alloc&) {
    throw Error(Remedy::hold_link,
                fmt::format("there is no memory for a row of {}", show_size(header.plain_size)),
                "Free some, and run again.");
  }
  const size_t size =
      ZSTD_decompressDCtx(context_.get(), plain_.data(), plain_.size(), stored.data(), stored.size());
  if (size != header.plain_size) malformed("chunk: it does not decompress");
  return plain_;
}

void ChunkDecoder::decode(const ChunkHeader& header, std::string stored, ChangeChunk& chunk) {
  ByteReader in(decompress(header, std::move(stored)));
  chunk.table = header.table;
  in.get(chunk.key_width);
  decode_list(in, most_columns, chunk.column_ids);
  decode_list(in, most_columns, chunk.kinds);
  const size_t width = chunk.column_ids.size();
  if (chunk.key_width == 0 || chunk.key_width > width) malformed("chunk: it has no key");
  if (!chunk.kinds.empty() && chunk.kinds.size() != width) malformed("chunk: its kinds are not its columns'");
  const bool has_old_values = in.take<bool>();
  decode_list(in, std::min(most_rows, most_values / width), chunk.changes.actions);
  const size_t count = chunk.changes.size();
  chunk.changes.after.reset(width, count);
  chunk.changes.before.reset(width, has_old_values ? count : 0);
  decode_columns(in, chunk.changes.after);
  decode_columns(in, chunk.changes.before);
  check_values(chunk, header.plain_size);
}

TableDefinition ChunkDecoder::decode_definition(const ChunkHeader& header, std::string stored) {
  auto definition = from_peer<TableDefinition>(decompress(header, std::move(stored)));
  const size_t sent = definition.table.stored_width();
  if (definition.table.key_width == 0 || definition.table.key_width > sent ||
      !std::ranges::is_sorted(definition.table.columns, {}, &Column::generated) ||
      sent != definition.blueprint.outline.columns.size() ||
      !std::ranges::all_of(definition.blueprint.outline.columns, has_its_default)) {
    malformed("definition of a table");
  }
  return definition;
}

}  // namespace packmule
