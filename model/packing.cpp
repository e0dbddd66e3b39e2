#include "model/packing.hpp"

#include <fmt/format.h>

#include <cmath>

namespace packmule {
namespace {

constexpr size_t table_bytes = 3;
constexpr uint64_t sign_bit = uint64_t{1} << 63;

// In a key, a zero byte becomes 00 FF, and 00 00 ends the string.
void put_escaped(Bytes bytes, ByteWriter& out) {
  for (size_t zero = bytes.find('\0'); zero != Bytes::npos; zero = bytes.find('\0')) {
    out.raw(bytes.substr(0, zero + 1));
    out.byte(0xff);
    bytes.remove_prefix(zero + 1);
  }
  out.raw(bytes);
  out.fixed(0, 2);
}

Bytes take_escaped(ByteReader& in, Rows& keeper) {
  std::string joined;
  for (;;) {
    const Bytes part = in.raw(in.rest().find('\0'));
    const bool ends = in.fixed(2) == 0;
    if (ends && joined.empty()) return keeper.keep(part);
    joined += part;
    if (ends) return keeper.keep(joined);
    joined += '\0';
  }
}

Value number(Type type, uint64_t bits) {
  return type == Type::real ? Value::real(std::bit_cast<double>(bits))
                            : Value::integer(static_cast<int64_t>(bits));
}

std::string show_real(double real) {
  if (std::isinf(real)) return real > 0 ? "9e999" : "-9e999";
  const auto digits = fmt::format("{}", real);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace

void pack(Row row, ByteWriter& out) {
  for (const Value value : row) {
    out.byte(static_cast<uint8_t>(value.type()));
    if (value.has_bytes()) out.put(value.bytes());
    if (value.type() == Type::integer) out.varint(zigzag(value.as_integer()));
    if (value.type() == Type::real) out.fixed(static_cast<uint64_t>(value.as_integer()));
  }
}

std::string packed(Row row) {
  std::string bytes;
  ByteWriter out(bytes);
  pack(row, out);
  return bytes;
}

Value unpack_value(ByteReader& in) {
  switch (const auto type = in.take<Type>()) {
    case Type::absent: return {};
    case Type::null: return Value::null();
    case Type::integer: return Value::integer(unzigzag(in.varint()));
    case Type::real: return number(type, in.fixed());
    default: return Value::of(type, in.take<Bytes>());
  }
}

std::vector<Value> unpack(Bytes bytes) {
  std::vector<Value> row;
  for (ByteReader in(bytes); !in.rest().empty();) row.push_back(unpack_value(in));
  return row;
}

void unpack_into(Rows& rows, Bytes bytes) {
  ByteReader in(rows.keep(bytes));
  for (Value& value : rows.add()) {
    if (in.rest().empty()) break;
    value = unpack_value(in);
  }
}

void pack_key(TableId table, Row key, ByteWriter& out) {
  out.fixed(table.value, table_bytes);
  for (const Value value : key) {
    out.byte(static_cast<uint8_t>(value.type()));
    if (value.has_bytes()) {
      put_escaped(value.bytes(), out);
    } else {
      out.fixed(static_cast<uint64_t>(value.as_integer()) ^ sign_bit);
    }
  }
}

std::string packed_key(const Table& table, Row row) {
  std::string key;
  ByteWriter out(key);
  pack_key(table.id, table.key(row), out);
  return key;
}

TableId table_of_key(Bytes key) { return {ByteReader(key).fixed(table_bytes)}; }

void unpack_key_into(Rows& keys, Bytes key) {
  ByteReader in(key.substr(table_bytes));
  for (Value& value : keys.add()) {
    const auto type = in.take<Type>();
    value =
        type >= Type::text ? Value::of(type, take_escaped(in, keys)) : number(type, in.fixed() ^ sign_bit);
  }
}

std::string show(Value value) {
  constexpr size_t longest = 60;
  if (!value.has_bytes()) {
    if (value.type() == Type::integer) return fmt::to_string(value.as_integer());
    return value.type() == Type::real ? show_real(value.as_real()) : "NULL";
  }
  const Bytes start = value.bytes().substr(0, longest);
  const bool text = value.type() == Type::text;
  std::string shown = text ? "'" : "x'";
  for (const char next : start) {
    shown += text && next != '\0' ? std::string(next == '\'' ? 2 : 1, next)
                                  : fmt::format("{}{:02x}", text ? "\\x" : "", static_cast<uint8_t>(next));
  }
  return shown + (start == value.bytes() ? "'" : fmt::format("...' ({} bytes)", value.bytes().size()));
}

}  // namespace packmule
