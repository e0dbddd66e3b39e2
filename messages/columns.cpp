#include "messages/columns.hpp"

#include <cmath>
#include <unordered_map>

namespace packmule {
namespace {

using Numbers = std::vector<uint64_t>;  // All arithmetic on them wraps.

enum class Coding : uint8_t { varints, offsets, differences, last = differences };

constexpr uint8_t mixed_types = 0xff;
constexpr size_t few = 16;
constexpr std::array<double, 7> powers_of_ten = {1, 10, 100, 1e3, 1e4, 1e5, 1e6};
constexpr uint8_t raw_reals = powers_of_ten.size();

uint64_t least_of(std::span<const uint64_t> numbers) {
  return std::ranges::min(numbers, {}, [](uint64_t number) { return static_cast<int64_t>(number); });
}

void put_signed(uint64_t number, ByteWriter& out) { out.varint(zigzag(static_cast<int64_t>(number))); }
uint64_t take_signed(ByteReader& in) { return static_cast<uint64_t>(unzigzag(in.varint())); }

bool differences_are_smaller(const Numbers& numbers) {
  const uint64_t least = least_of(numbers);
  uint64_t offset_bits = 0;
  uint64_t difference_bits = 0;
  for (size_t i = 1; i < numbers.size(); ++i) {
    offset_bits += static_cast<uint64_t>(std::bit_width(numbers[i] - least));
    difference_bits +=
        static_cast<uint64_t>(std::bit_width(zigzag(static_cast<int64_t>(numbers[i] - numbers[i - 1]))));
  }
  return difference_bits + numbers.size() < offset_bits;
}

void put_planes(std::span<const uint64_t> numbers, Sections& sections) {
  const uint64_t least = least_of(numbers);
  uint64_t used = 0;
  for (const uint64_t number : numbers) used |= number - least;
  const auto planes = static_cast<uint8_t>((std::bit_width(used) + 7) / 8);
  ByteWriter out(sections.bytes);
  put_signed(least, out);
  out.byte(planes);
  for (size_t plane = 0; plane < planes; ++plane) {
    sections.bytes.resize(sections.bytes.size() + numbers.size());
    char* next = sections.bytes.data() + sections.bytes.size() - numbers.size();
    for (const uint64_t number : numbers) *next++ = static_cast<char>((number - least) >> (8 * plane));
    sections.end_section();
  }
}

void take_planes(ByteReader& in, std::span<uint64_t> numbers) {
  std::ranges::fill(numbers, take_signed(in));
  const uint64_t planes = in.at_most(8);
  for (size_t plane = 0; plane < planes; ++plane) {
    const char* next = in.raw(numbers.size()).data();
    for (uint64_t& number : numbers) number += uint64_t{static_cast<uint8_t>(*next++)} << (8 * plane);
  }
}

void put_numbers(Numbers numbers, Sections& sections) {
  ByteWriter out(sections.bytes);
  if (numbers.empty()) return;
  if (numbers.size() < few) {
    out.put(Coding::varints);
    for (const uint64_t number : numbers) put_signed(number, out);
  } else if (differences_are_smaller(numbers)) {
    out.put(Coding::differences);
    put_signed(numbers[0], out);
    for (size_t i = numbers.size() - 1; i > 0; --i) numbers[i] -= numbers[i - 1];
    put_planes(std::span(numbers).subspan(1), sections);
  } else {
    out.put(Coding::offsets);
    put_planes(numbers, sections);
  }
}

Numbers take_numbers(ByteReader& in, size_t count) {
  Numbers numbers(count);
  if (count == 0) return numbers;
  switch (in.take<Coding>()) {
    case Coding::varints: std::ranges::generate(numbers, [&] { return take_signed(in); }); break;
    case Coding::offsets: take_planes(in, numbers); break;
    case Coding::differences:
      numbers[0] = take_signed(in);
      take_planes(in, std::span(numbers).subspan(1));
      for (size_t i = 1; i < count; ++i) numbers[i] += numbers[i - 1];
  }
  return numbers;
}

uint64_t bits_of_decimal(uint64_t digits, uint8_t places) {
  return std::bit_cast<uint64_t>(static_cast<double>(static_cast<int64_t>(digits)) / powers_of_ten[places]);
}

/// The reals as whole numbers of 10^-places, if every one of them comes back bit for bit.
std::optional<Numbers> as_decimals(const Numbers& reals, uint8_t places) {
  Numbers decimals;
  for (const uint64_t bits : reals) {
    const double scaled = std::bit_cast<double>(bits) * powers_of_ten[places];
    if (!(std::abs(scaled) < 0x1p53)) return std::nullopt;
    decimals.push_back(static_cast<uint64_t>(static_cast<int64_t>(scaled + std::copysign(0.5, scaled))));
    if (bits_of_decimal(decimals.back(), places) != bits) return std::nullopt;
  }
  return decimals;
}

void put_reals(Numbers reals, Sections& sections) {
  if (reals.empty()) return;
  uint8_t places = 0;
  for (; places < raw_reals; ++places) {
    if (auto decimals = as_decimals(reals, places)) {
      reals = std::move(*decimals);
      break;
    }
  }
  ByteWriter(sections.bytes).byte(places);
  put_numbers(std::move(reals), sections);
}

Numbers take_reals(ByteReader& in, size_t count) {
  if (count == 0) return {};
  const auto places = static_cast<uint8_t>(in.at_most(raw_reals));
  Numbers reals = take_numbers(in, count);
  if (places != raw_reals) {
    for (uint64_t& real : reals) real = bits_of_decimal(real, places);
  }
  return reals;
}

void put_plain_strings(const std::vector<Bytes>& strings, Sections& sections) {
  Numbers sizes(strings.size());
  std::ranges::transform(strings, sizes.begin(), &Bytes::size);
  put_numbers(std::move(sizes), sections);
  for (const Bytes string : strings) sections.bytes += string;
  sections.end_section();
}

std::vector<Bytes> take_plain_strings(ByteReader& in, size_t count) {
  std::vector<Bytes> strings;
  strings.reserve(count);
  for (const uint64_t size : take_numbers(in, count)) strings.push_back(in.raw(size));
  return strings;
}

struct Dictionary {
  std::vector<Bytes> words;
  Numbers indexes;
};

/// Gives up early on strings that seldom repeat.
std::optional<Dictionary> dictionary_of(const std::vector<Bytes>& strings) {
  const size_t most_words = std::min<size_t>(strings.size() / 4, 512);
  Dictionary dictionary;
  std::unordered_map<Bytes, uint64_t> index_of;
  for (const Bytes string : strings) {
    const auto [entry, is_new] = index_of.try_emplace(string, index_of.size());
    if (index_of.size() > most_words) return std::nullopt;
    if (is_new) dictionary.words.push_back(string);
    dictionary.indexes.push_back(entry->second);
  }
  return dictionary;
}

void put_strings(const std::vector<Bytes>& strings, Sections& sections) {
  if (strings.empty()) return;
  auto dictionary = dictionary_of(strings);
  ByteWriter(sections.bytes).varint(dictionary ? dictionary->words.size() : 0);
  put_plain_strings(dictionary ? dictionary->words : strings, sections);
  if (dictionary) put_numbers(std::move(dictionary->indexes), sections);
}

std::vector<Bytes> take_strings(ByteReader& in, size_t count) {
  const size_t word_count = count == 0 ? 0 : in.at_most(count);
  if (word_count == 0) return take_plain_strings(in, count);
  const auto words = take_plain_strings(in, word_count);
  std::vector<Bytes> strings;
  strings.reserve(count);
  for (const uint64_t index : take_numbers(in, count)) {
    if (index >= word_count) malformed("column: it names a word that its dictionary lacks");
    strings.push_back(words[index]);
  }
  return strings;
}

void encode_column(const Rows& rows, size_t column, Sections& sections) {
  std::string types(rows.size(), '\0');
  Numbers integers;
  Numbers reals;
  std::vector<Bytes> strings;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Value value = rows[i][column];
    types[i] = static_cast<char>(value.type());
    if (value.has_bytes()) strings.push_back(value.bytes());
    if (value.type() == Type::integer) integers.push_back(static_cast<uint64_t>(value.as_integer()));
    if (value.type() == Type::real) reals.push_back(static_cast<uint64_t>(value.as_integer()));
  }
  const bool mixed = types.find_first_not_of(types[0]) != std::string::npos;
  sections.bytes += mixed ? static_cast<char>(mixed_types) + types : types.substr(0, 1);
  sections.end_section();
  put_numbers(std::move(integers), sections);
  put_reals(std::move(reals), sections);
  put_strings(strings, sections);
}

void decode_column(ByteReader& in, size_t column, Rows& rows) {
  const uint8_t lead = in.byte();
  if (lead == static_cast<uint8_t>(Type::absent)) return;
  const std::string types = lead == mixed_types ? std::string(in.raw(rows.size()))
                                                : std::string(rows.size(), static_cast<char>(lead));
  const auto count = [&](Type type) {
    return static_cast<size_t>(std::ranges::count(types, static_cast<char>(type)));
  };
  const Numbers integers = take_numbers(in, count(Type::integer));
  const Numbers reals = take_reals(in, count(Type::real));
  const auto strings = take_strings(in, count(Type::text) + count(Type::blob));

  auto integer = integers.begin();
  auto real = reals.begin();
  auto string = strings.begin();
  for (size_t i = 0; i < rows.size(); ++i) {
    Value& value = rows.edit(i)[column];
    switch (const auto type = static_cast<Type>(types[i])) {
      case Type::absent: break;
      case Type::null: value = Value::null(); break;
      case Type::integer: value = Value::integer(static_cast<int64_t>(*integer++)); break;
      case Type::real: value = Value::real(std::bit_cast<double>(*real++)); break;
      case Type::text:
      case Type::blob: value = Value::of(type, *string++); break;
      default: malformed("column: it has a value of an unknown type");
    }
  }
}

}  // namespace

void encode_columns(const Rows& rows, Sections& out) {
  for (size_t column = 0; column < rows.width() && !rows.empty(); ++column) encode_column(rows, column, out);
}

void decode_columns(ByteReader& in, Rows& rows) {
  for (size_t column = 0; column < rows.width() && !rows.empty(); ++column) decode_column(in, column, rows);
}

}  // namespace packmule
