// The body of a batch is a run of chunks. Each is compressed by itself, so a batch of any size is written and
// read in bounded memory.
#pragma once

#include <memory>
#include <string>

#include "messages/untrusted.hpp"
#include "model/changes.hpp"
#include "model/definition.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace packmule {

enum class ChunkKind : uint8_t {
  definition,
  changes,
  whole_begins,  ///< The changes from here on are inserts of all the table's rows.
  whole_ends,
  notice,      ///< It says nothing, but makes a batch.
  withdrawal,  ///< The table is no longer on the link, and its rows go.
  release,     ///< The same, but its rows stay.
  survey,      ///< This and the next five hold the record of their name, from survey.hpp.
  checksums,
  findings,
  replay,
  ranges,  ///< Inserts follow, and then `whole_ends`.
  script,
  news,  ///< The changes from here on only name rows: those of a batch that the parent has lost. It holds its
         ///< token.
  last = news
};

struct ChunkHeader {
  static constexpr size_t longest = 31;

  ChunkKind kind{};
  TableId table;  ///< The parent's id, in both directions.
  uint64_t plain_size = 0;
  uint64_t stored_size = 0;  ///< Equal to the plain size if compressing gained nothing.

  /// Refuses sizes that are past the limits, so that no more of the chunk need be read.
  void check_sizes() const;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.table, self.plain_size, self.stored_size);
  }
};

/// Changes as they travel: only the columns that the link shares.
struct ChangeChunk {
  TableId table;
  size_t key_width = 0;
  std::vector<ColumnId> column_ids;
  std::vector<Kind> kinds;  ///< Of a child's columns, if they keep values otherwise than the parent's.
  Changes changes;

  /// Whether no more changes should be added.
  bool full() const { return changes.size() >= 16384 || changes.memory() >= (4U << 20); }
};

struct Sections;

class ChunkEncoder {
 public:
  ChunkEncoder();

  /// A whole chunk, header and all.
  std::string encode(const ChangeChunk& chunk);
  std::string encode(const TableDefinition& definition);
  std::string encode(ChunkKind kind, TableId table, std::string record);

 private:
  struct Free {
    void operator()(ZSTD_CCtx_s* context) const;
  };
  std::string compress(const Sections& plain);
  std::string frame(ChunkKind kind, TableId table, Sections plain);

  std::unique_ptr<ZSTD_CCtx_s, Free> context_;
};

class ChunkDecoder {
 public:
  ChunkDecoder();

  /// The values borrow from the decoder, until it is next used.
  void decode(const ChunkHeader& header, std::string stored, ChangeChunk& chunk);
  template <class T>
  T decode_record(const ChunkHeader& header, std::string stored) {
    return from_peer<T>(decompress(header, std::move(stored)));
  }
  TableDefinition decode_definition(const ChunkHeader& header, std::string stored);

 private:
  struct Free {
    void operator()(ZSTD_DCtx_s* context) const;
  };
  Bytes decompress(const ChunkHeader& header, std::string stored);

  std::unique_ptr<ZSTD_DCtx_s, Free> context_;
  std::string plain_;
};

}  // namespace packmule
