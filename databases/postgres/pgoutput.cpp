#include "databases/postgres/pgoutput.hpp"

namespace packmule::postgres {
namespace {

Bytes take_string(ByteReader& in) {
  const Bytes text = in.raw(in.rest().find('\0'));
  in.byte();
  return text;
}

void take_tuple(ByteReader& in, std::vector<Cell>& cells) {
  cells.clear();
  for (uint64_t left = in.fixed(2); left > 0; --left) {
    const auto state = static_cast<char>(in.byte());
    if (state != Cell::null && state != Cell::unchanged && state != Cell::text)
      malformed("row in the server's log");
    cells.push_back({static_cast<Cell::State>(state), state == Cell::text ? in.raw(in.fixed(4)) : Bytes()});
  }
}

void take_relation(ByteReader& in, Output& output) {
  output.relation_id = in.fixed(4);
  take_string(in);  // Its schema, name and replica identity.
  take_string(in);
  in.byte();
  output.columns.clear();
  for (uint64_t left = in.fixed(2); left > 0; --left) {
    in.byte();
    output.columns.push_back({take_string(in), in.fixed(4)});
    in.raw(4);
  }
}

void take_change(ByteReader& in, Output& output) {
  output.relation_id = in.fixed(4);
  output.before.clear();
  output.after.clear();
  while (!in.rest().empty()) {
    const uint8_t part = in.byte();
    take_tuple(in, part == 'N' ? output.after : output.before);
    if (part == 'K') output.before.clear();
  }
}

}  // namespace

void Output::read(Bytes bytes) {
  ByteReader in(bytes);
  kind = static_cast<Kind>(in.byte());
  switch (kind) {
    case begin:
      commit_position = in.fixed();
      in.fixed();
      transaction = static_cast<uint32_t>(in.fixed(4));
      break;
    case relation: take_relation(in, *this); break;
    case insert:
    case update:
    case erase: take_change(in, *this); break;
    case truncate: {
      uint64_t left = in.fixed(4);
      in.byte();
      for (truncated.clear(); left > 0; --left) truncated.push_back(in.fixed(4));
      break;
    }
    case note:
      if (in.byte() == 0) kind = other;  // It belongs to no transaction.
      in.fixed();
      prefix = take_string(in);
      content = in.raw(in.fixed(4));
      break;
    default: kind = other;
  }
}

}  // namespace packmule::postgres
