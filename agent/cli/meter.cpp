#include "agent/cli/meter.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "model/units.hpp"

namespace packmule::cli {

std::optional<std::string> Meter::line_for(const Headway& headway, Instant now) {
  using namespace std::chrono_literals;
  if (headway.work != first_.work || headway.count < last_count_) {
    first_ = headway;
    began_ = now;
  }
  last_count_ = headway.count;
  if (now - began_ < 500ms || now - shown_ < 200ms) return std::nullopt;
  shown_ = now;
  const double seconds = std::chrono::duration<double>(now - began_).count();
  const auto rate = static_cast<uint64_t>(static_cast<double>(headway.count - first_.count) / seconds);
  const auto amount = [&](uint64_t count) {
    return headway.unit.empty() ? show_size(count) : counted(count, headway.unit);
  };
  auto line = fmt::format("{}: {}, {} a second", headway.work, amount(headway.count), amount(rate));
  if (headway.share <= first_.share) return line;
  const double left = seconds * (1 - headway.share) / (headway.share - first_.share);
  return line + fmt::format(", {:.0f}%, {} left", 100 * headway.share,
                            show_age(Duration(static_cast<int64_t>(std::min(left, 1e9)) + 1)));
}

}  // namespace packmule::cli
