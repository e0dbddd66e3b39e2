#include "databases/postgres/values.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "model/text.hpp"

namespace packmule::postgres {
namespace {

template <class Number>
Number number_in(Bytes text) {
  Number number{};
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc())
    malformed("number from the server");
  return number;
}

char unescaped(char letter) {
  constexpr Bytes letters = "bfnrtv";
  const size_t at = letters.find(letter);
  return at == Bytes::npos ? letter : "\b\f\n\r\t\v"[at];
}

}  // namespace

std::string bytes_from_hex(Bytes text) {
  const auto digit = [](char next) { return next <= '9' ? next - '0' : next - 'a' + 10; };
  std::string bytes(text.size() < 2 ? 0 : text.size() / 2 - 1, '\0');
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<char>(digit(text[2 * i + 2]) * 16 + digit(text[2 * i + 3]));
  return bytes;
}

Value value_from(Kind kind, Bytes text, Arena& keeper) {
  switch (kind) {
    case Kind::integer: return Value::integer(number_in<int64_t>(text));
    case Kind::boolean: return Value::integer(text == "t" ? 1 : 0);
    // SQLite would turn a NaN into NULL.
    case Kind::real: return text == "NaN" ? Value::text(text) : Value::real(number_in<double>(text));
    case Kind::blob: return Value::blob(keeper.keep(bytes_from_hex(text)));
    // SQLite's date functions need the zone's minutes.
    case Kind::instant:
      return Value::text(text.ends_with("+00") ? keeper.keep(std::string(text) + ":00") : text);
    default: return Value::text(text);
  }
}

Value kept_value(Kind kind, std::optional<Bytes> text, Rows& rows) {
  if (!text) return Value::null();
  const Value value = value_from(kind, *text, rows.arena());
  return value.has_bytes() && value.bytes().data() == text->data() ? rows.keep(value) : value;
}

void append_field(Kind kind, Value value, std::string& line) {
  if (value.type() <= Type::null) {
    line += "\\N";
  } else if (kind == Kind::blob) {
    line += "\\\\x" + hex(text_form(value));
  } else if (value.type() == Type::integer) {
    const fmt::format_int digits(value.as_integer());
    line.append(digits.data(), digits.size());
  } else if (value.type() == Type::real) {
    line += text_form(value);
  } else {
    for (const char next : value.bytes()) {
      const bool is_special = next == '\\' || next == '\t' || next == '\n' || next == '\r';
      if (is_special) line += '\\';
      line += !is_special || next == '\\' ? next : next == '\t' ? 't' : next == '\n' ? 'n' : 'r';
    }
  }
}

Value take_field(Kind kind, Bytes& line, Rows& keeper) {
  const Bytes field = line.substr(0, std::min(line.find('\t'), line.size() - 1));
  line.remove_prefix(std::min(field.size() + 1, line.size()));
  if (!field.contains('\\')) return kept_value(kind, field, keeper);
  if (field == "\\N") return Value::null();
  std::string plain;
  for (size_t i = 0; i < field.size(); ++i)
    plain += field[i] == '\\' && i + 1 < field.size() ? unescaped(field[++i]) : field[i];
  return kept_value(kind, plain, keeper);
}

}  // namespace packmule::postgres
