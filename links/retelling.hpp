#pragma once

#include <set>

#include "databases/database.hpp"
#include "links/body_reader.hpp"
#include "links/body_writer.hpp"
#include "messages/survey.hpp"

namespace packmule {

/// Writes earlier batches into a child's answer.
class Retelling {
 public:
  using Choice = std::function<bool(Change, Row current)>;

  Retelling(const StoreReader& store, const Catalog& catalog, View& view, const Mappings& mappings,
            BodyWriter& out)
      : store_(store), catalog_(catalog), view_(view), mappings_(mappings), out_(out) {}

  void send_again(const MadeBatch& batch, const Replay& replay);

  /// The keys of a batch that the parent has lost. Adds the tables that it had whole to `wholes`.
  void name_rows(const Tape& tape, const BatchHeader& lost, std::set<TableId>& wholes);

  /// Those of a batch's changes that the rows no longer show, for the parent to log. Of an answer, only its
  /// rows.
  void send_to_log(const Tape& tape, const BatchHeader& batch, const Choice& is_wanted);

  /// The same for the values that some columns hold now, if any.
  void send_values_to_log(const Table& table, const Mapping& columns);

 private:
  const StoreReader& store_;
  const Catalog& catalog_;
  View& view_;
  const Mappings& mappings_;
  BodyWriter& out_;
  ChunkDecoder decoder_;
  ChangeChunk chunk_;
};

}  // namespace packmule
