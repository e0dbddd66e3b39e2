#include "model/decimal.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>

#include "model/kind.hpp"

namespace packmule {
namespace {

constexpr int most_digits = 150'000;  // PostgreSQL's own limit is just below.

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

Decimal::Decimal(bool negative, std::string_view digits, int exponent) : scale_(std::max(-exponent, 0)) {
  const size_t first = digits.find_first_not_of('0');
  if (first == std::string_view::npos) return;
  const size_t end = digits.find_last_not_of('0') + 1;
  digits_ = digits.substr(first, end - first);
  exponent_ = exponent + static_cast<int>(digits.size() - end);
  negative_ = negative;
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  if (text.size() > most_digits) return std::nullopt;
  const bool negative = take_sign(text);
  int exponent = 0;
  if (const size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    auto power = text.substr(mark + 1);
    const bool is_small = take_sign(power);
    const auto size = number_in<unsigned>(power);
    if (!size || *size > most_digits) return std::nullopt;
    exponent = static_cast<int>(*size) * (is_small ? -1 : 1);
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    exponent -= static_cast<int>(digits.size() - point - 1);
    digits.erase(point, 1);
  }
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  return Decimal(negative, digits, exponent);
}

std::optional<Decimal> Decimal::of(Value value) {
  if (value.type() == Type::text) return parse(value.bytes());
  return value.type() == Type::blob ? std::nullopt : parse(text_form(value));
}

double Decimal::nearest_real() const {
  const auto size = number_in<double>("0" + digits_ + "e" + std::to_string(exponent_));
  return size.value_or(exponent_ > 0 ? std::numeric_limits<double>::infinity() : 0) * (negative_ ? -1 : 1);
}

std::optional<int64_t> Decimal::whole() const {
  return exponent_ < 0 ? std::nullopt : number_in<int64_t>((negative_ ? "-" : "") + digits_at(0));
}

std::string Decimal::digits_at(int scale) const {
  const int zeros = exponent_ + scale;
  return digits_.empty() ? "0" : digits_ + std::string(static_cast<size_t>(zeros), '0');
}

std::string Decimal::text() const {
  const auto scale = static_cast<size_t>(scale_);
  auto digits = digits_at(scale_);
  if (digits.size() <= scale) digits.insert(0, scale + 1 - digits.size(), '0');
  if (scale > 0) digits.insert(digits.size() - scale, 1, '.');
  return negative_ ? "-" + digits : digits;
}

Decimal Decimal::operator-() const {
  Decimal opposite = *this;
  opposite.negative_ = !negative_ && !digits_.empty();
  return opposite;
}

Decimal Decimal::operator+(const Decimal& other) const {
  using boost::multiprecision::cpp_int;
  const int scale = std::max(scale_, other.scale_);
  cpp_int sum;
  for (const Decimal* term : {this, &other})
    sum += cpp_int(term->digits_at(scale)) * (term->negative_ ? -1 : 1);
  return {sum < 0, cpp_int(abs(sum)).str(), -scale};
}

std::weak_ordering Decimal::operator<=>(const Decimal& other) const {
  const auto sign = [](const Decimal& of) { return of.digits_.empty() ? 0 : of.negative_ ? -1 : 1; };
  const auto size = [](const Decimal& of) {
    return std::pair(of.exponent_ + static_cast<int>(of.digits_.size()), std::string_view(of.digits_));
  };
  if (sign(*this) != sign(other)) return sign(*this) <=> sign(other);
  return negative_ ? size(other) <=> size(*this) : size(*this) <=> size(other);
}

}  // namespace packmule
