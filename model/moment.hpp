#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace packmule {

/// A date, a time of day or both, as ISO 8601 writes them. With no zone it is in UTC.
struct Moment {
  int64_t seconds = 0;
  std::string fraction;  ///< Its digits, without the zeros at the end.
  bool has_date = false;
  bool has_time = false;
  bool has_zone = false;

  static std::optional<Moment> parse(std::string_view text);
  bool operator==(const Moment& other) const {
    return seconds == other.seconds && fraction == other.fraction && has_date == other.has_date;
  }
};

}  // namespace packmule
