#pragma once

#include <compare>
#include <optional>
#include <string>

#include "model/value.hpp"

namespace packmule {

/// An exact number of any size. 1.5 and 1.50 are equal, but each keeps its scale.
class Decimal {
 public:
  /// Such as "-12.50" or "1e-3".
  static std::optional<Decimal> parse(std::string_view text);
  /// A real counts as its shortest digits.
  static std::optional<Decimal> of(Value value);

  /// How many digits it was given after the point.
  int scale() const { return scale_; }
  double nearest_real() const;
  std::optional<int64_t> whole() const;
  /// With no exponent.
  std::string text() const;

  Decimal operator-() const;
  Decimal operator+(const Decimal& other) const;
  bool operator==(const Decimal& other) const { return std::is_eq(*this <=> other); }
  std::weak_ordering operator<=>(const Decimal& other) const;

 private:
  Decimal(bool negative, std::string_view digits, int exponent);
  /// Its digits as a whole number of 10^-scale.
  std::string digits_at(int scale) const;

  std::string digits_;  // With no zero at either end, so none for zero.
  int exponent_ = 0;
  int scale_ = 0;
  bool negative_ = false;
};

}  // namespace packmule
