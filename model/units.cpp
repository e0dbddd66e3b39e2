#include "model/units.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <optional>

#include "model/text.hpp"

namespace packmule {
namespace {

struct Unit {
  std::string_view name;
  uint64_t size;
};

// The first of each size is the one that is shown.
constexpr std::array<Unit, 11> sizes = {{{"GB", 1'000'000'000},
                                         {"MB", 1'000'000},
                                         {"kB", 1000},
                                         {"B", 1},
                                         {"", 1},
                                         {"k", 1000},
                                         {"M", 1'000'000},
                                         {"G", 1'000'000'000},
                                         {"KiB", 1U << 10},
                                         {"MiB", 1U << 20},
                                         {"GiB", 1U << 30}}};
constexpr std::array<Unit, 6> durations = {
    {{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}, {"min", 60}, {"w", 604800}}};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::optional<uint64_t> parse(std::string_view typed, std::span<const Unit> units) {
  const std::string_view text = trimmed(typed);
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [rest, failure] = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  if (failure != std::errc() || !(number >= 0 && number < 1e10)) return std::nullopt;
  for (const Unit& unit : units) {
    if (same_name(unit.name, trimmed({rest, end})))
      return static_cast<uint64_t>(std::round(number * static_cast<double>(unit.size)));
  }
  return text == "0" ? std::optional<uint64_t>(0) : std::nullopt;
}

std::string show_exactly(uint64_t amount, std::span<const Unit> units) {
  const Unit& unit = *std::ranges::find_if(units, [&](const Unit& each) { return amount % each.size == 0; });
  return amount == 0 ? "0" : fmt::format("{}{}", amount / unit.size, unit.name);
}

const Unit& largest_within(uint64_t amount, std::span<const Unit> units) {
  return *std::ranges::find_if(units,
                               [&](const Unit& unit) { return unit.size <= std::max<uint64_t>(amount, 1); });
}

}  // namespace

uint64_t parse_size(std::string_view text) {
  if (const auto size = parse(text, sizes)) return *size;
  throw Error(Remedy::command_line, fmt::format("'{}' is not a size", text),
              "Write it as 100kB, 1MB or 64KiB.");
}

Duration parse_duration(std::string_view text) {
  const bool may_mean_months = trimmed(text).ends_with('M');
  if (const auto seconds = parse(text, durations); seconds && !may_mean_months) return Duration(*seconds);
  throw Error(Remedy::command_line, fmt::format("'{}' is not a duration", text),
              "Write it as 90s, 15m, 12h, 30d or 2w.");
}

std::string show_setting(uint64_t size) { return show_exactly(size, sizes); }
std::string show_setting(Duration duration) {
  return show_exactly(static_cast<uint64_t>(duration.count()), durations);
}

std::string show_size(uint64_t size) {
  const Unit& unit = largest_within(size, sizes);
  return fmt::format("{:.{}f} {}", static_cast<double>(size) / static_cast<double>(unit.size),
                     unit.size > 1 ? 1 : 0, unit.name);
}

std::string show_age(Duration age) {
  const auto seconds = static_cast<uint64_t>(std::max(age, Duration(0)).count());
  const Unit& unit = largest_within(seconds, durations);
  return fmt::format("{}{}", seconds / unit.size, unit.name);
}

std::string show_time(Time time) {
  const std::time_t seconds = time.time_since_epoch().count();
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

}  // namespace packmule
