#include "model/kind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>

#include "model/decimal.hpp"
#include "model/moment.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

template <class T>
bool both_equal(const std::optional<T>& a, const std::optional<T>& b) {
  return a && b && *a == *b;
}

std::optional<bool> truth_of(Value value) {
  const auto word = lower_case(text_form(value));
  for (const char* yes : {"1", "t", "true", "y", "yes", "on"}) {
    if (word == yes) return true;
  }
  for (const char* no : {"0", "f", "false", "n", "no", "off"}) {
    if (word == no) return false;
  }
  return std::nullopt;
}

std::optional<std::string> uuid_of(Value value) {
  auto digits = lower_case(text_form(value));
  std::erase_if(digits, [](char next) { return next == '-' || next == '{' || next == '}'; });
  const bool is_uuid =
      digits.size() == 32 && digits.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_uuid ? std::optional(digits) : std::nullopt;
}

std::optional<nlohmann::json> json_of(Value value) {
  constexpr int deepest = 1000;  // Comparing is recursive.
  bool is_too_deep = false;
  const auto watch = [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    is_too_deep = is_too_deep || depth > deepest;
    return !is_too_deep;
  };
  auto json = nlohmann::json::parse(text_form(value), watch, false);
  if (json.is_discarded() || is_too_deep) return std::nullopt;
  return std::optional<nlohmann::json>(std::in_place, std::move(json));
}

std::optional<Moment> moment_of(Value value) {
  return value.type() == Type::text ? Moment::parse(value.bytes()) : std::nullopt;
}

/// Without the spaces that stand around its elements.
std::string tight_array(Value value) {
  std::string tight;
  std::string spaces;
  bool quoted = false;
  bool escaped = false;
  const auto is_mark = [](char next) { return next == '{' || next == '}' || next == ','; };
  for (const char next : text_form(value)) {
    if (next == ' ' && !quoted) {
      spaces += next;
      continue;
    }
    if (!is_mark(next) && !tight.empty() && !is_mark(tight.back())) tight += spaces;
    spaces.clear();
    tight += next;
    quoted = quoted != (next == '"' && !escaped);
    escaped = next == '\\' && !escaped;
  }
  return tight;
}

std::string unpadded(Value value) {
  const auto text = text_form(value);
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// SQLite does its sums in binary, so that 0.1 + 0.2 is not quite 0.3.
bool is_blurred(Value real, Value exact) {
  const auto decimal = Decimal::of(exact);
  if (real.type() != Type::real || !decimal) return false;
  if (Decimal::parse(fmt::format("{:.15g}", real.as_real())) == decimal) return true;
  const double blur = std::pow(10.0, -7 - std::max(decimal->scale(), 2));
  return std::abs(real.as_real()) < 1e9 && std::abs(real.as_real() - decimal->nearest_real()) <= blur;
}

}  // namespace

std::string text_form(Value value) {
  if (value.type() == Type::integer) return fmt::to_string(value.as_integer());
  if (value.type() != Type::real) return value.has_bytes() ? std::string(value.bytes()) : "";
  const double real = value.as_real();
  return std::isinf(real) ? (real > 0 ? "Infinity" : "-Infinity") : fmt::to_string(real);
}

bool equivalent(Kind kind, Value a, Value b) {
  if (a == b) return true;
  if (a.type() <= Type::null || b.type() <= Type::null) return false;
  if (text_form(a) == text_form(b)) return true;
  switch (kind) {
    case Kind::padded: return unpadded(a) == unpadded(b);
    case Kind::integer:
    case Kind::real: return both_equal(Decimal::of(a), Decimal::of(b));
    case Kind::decimal:
      return both_equal(Decimal::of(a), Decimal::of(b)) || is_blurred(a, b) || is_blurred(b, a);
    case Kind::boolean: return both_equal(truth_of(a), truth_of(b));
    case Kind::date:
    case Kind::time:
    case Kind::timestamp:
    case Kind::instant: return both_equal(moment_of(a), moment_of(b));
    case Kind::uuid: return both_equal(uuid_of(a), uuid_of(b));
    case Kind::json: return both_equal(json_of(a), json_of(b));
    case Kind::array: return tight_array(a) == tight_array(b);
    default: return false;
  }
}

std::string plain_form(Kind kind, Value value) {
  switch (kind) {
    case Kind::padded: return unpadded(value);
    case Kind::integer:
    case Kind::real:
    case Kind::decimal:
      if (value.type() == Type::integer) break;
      if (const auto number = Decimal::of(value)) {
        const auto whole = number->whole();
        return whole ? fmt::to_string(*whole) : fmt::format("{:.15g}", number->nearest_real());
      }
      break;
    case Kind::boolean:
      if (const auto truth = truth_of(value)) return *truth ? "1" : "0";
      break;
    case Kind::date:
    case Kind::time:
    case Kind::timestamp:
    case Kind::instant:
      if (const auto moment = moment_of(value))
        return fmt::format("{}.{}", moment->seconds, moment->fraction);
      break;
    case Kind::uuid: return uuid_of(value).value_or(text_form(value));
    case Kind::json:
      if (const auto json = json_of(value)) return json->dump();
      break;
    case Kind::array: return tight_array(value);
    default: break;
  }
  return text_form(value);
}

bool looks_like(Kind kind, Value value) {
  if (value.type() <= Type::null) return true;
  const auto moment = moment_of(value);
  const bool is_dated = moment && moment->has_date && moment->fraction.size() <= 6;
  switch (kind) {
    case Kind::integer: return value.type() == Type::integer;
    case Kind::real: return value.type() == Type::real || value.type() == Type::integer;
    case Kind::decimal: return Decimal::of(value).has_value();
    case Kind::boolean: return truth_of(value).has_value();
    case Kind::blob: return value.has_bytes();
    case Kind::date: return is_dated && !moment->has_time;
    case Kind::time: return moment && !moment->has_date && !moment->has_zone && moment->fraction.size() <= 6;
    case Kind::timestamp: return is_dated && !moment->has_zone;
    case Kind::instant: return is_dated;
    case Kind::uuid: return value.type() == Type::text && uuid_of(value);
    case Kind::json: return value.type() != Type::blob && json_of(value);
    default: return value.type() != Type::blob;
  }
}

}  // namespace packmule
