#pragma once

#include "messages/chunk.hpp"
#include "tests/simulator/relations/stock.hpp"

namespace packmule::test::related {

/// All that one batch shows a child.
struct Disclosure {
  BatchNumber batch;
  std::map<std::string, std::set<std::string>> columns;  ///< By table.
  std::set<RowName> rows;
  std::set<RowName> keys;  ///< Of rows that it takes away.
  size_t removals = 0;
};

/// Puts a parent's batches together again from the messages that it sends to one child, lost ones too.
class Wiretap {
 public:
  void hear(Member& child, Bytes message);
  /// The next batch, once all of it has been heard.
  std::optional<Disclosure> next();
  BatchNumber last_read() const { return last_read_; }

 private:
  struct Body {
    std::string bytes;
    std::vector<bool> is_heard;
  };

  std::map<BatchNumber, Body> bodies_;
  BatchNumber last_read_;
  std::map<TableId, Table> tables_;
  ChunkDecoder decoder_;
};

}  // namespace packmule::test::related
