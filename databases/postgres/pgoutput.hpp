// The messages of the server's `pgoutput` plugin, in version 1 of its protocol, with values as text.
#pragma once

#include <vector>

#include "model/bytes.hpp"

namespace packmule::postgres {

/// A place in the write-ahead log.
using LogPosition = uint64_t;

struct Cell {
  enum State : char { null = 'n', unchanged = 'u', text = 't' };

  State state = null;
  Bytes bytes;
};

struct RelationColumn {
  Bytes name;
  uint64_t type = 0;
};

/// It borrows the bytes that it was read from. Each kind sets only its own members.
struct Output {
  enum Kind : char {
    begin = 'B',
    relation = 'R',
    insert = 'I',
    update = 'U',
    erase = 'D',
    truncate = 'T',
    note = 'M',
    other = 0
  };

  Kind kind = other;
  LogPosition commit_position = 0;
  uint32_t transaction = 0;
  uint64_t relation_id = 0;
  std::vector<RelationColumn> columns;
  std::vector<Cell> before;  ///< Empty unless the whole old row was logged.
  std::vector<Cell> after;
  std::vector<uint64_t> truncated;
  Bytes prefix;
  Bytes content;

  void read(Bytes bytes);
};

}  // namespace packmule::postgres
