// Rows as strings of bytes, one at a time: for sorting, for spilling to disk and for the conflict log.
#pragma once

#include <string>
#include <vector>

#include "model/ids.hpp"
#include "model/rows.hpp"
#include "model/table.hpp"

namespace packmule {

void pack(Row row, ByteWriter& out);
std::string packed(Row row);

/// The value borrows the reader's bytes.
Value unpack_value(ByteReader& in);
/// The values borrow `bytes`.
std::vector<Value> unpack(Bytes bytes);
/// Adds a packed row to `rows`, with copies of its bytes.
void unpack_into(Rows& rows, Bytes bytes);

/// Bytes that are equal only for the same key of the same table, and that sort by table and then as a
/// database would sort plain keys. Work that is done in this order touches each page once.
void pack_key(TableId table, Row key, ByteWriter& out);
std::string packed_key(const Table& table, Row row);
TableId table_of_key(Bytes key);
void unpack_key_into(Rows& keys, Bytes key);

/// For people: a value as SQL would write it, cut short if it is long.
std::string show(Value value);

}  // namespace packmule
