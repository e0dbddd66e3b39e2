#pragma once

#include <cstdint>

namespace packmule {

/// Why a parent and a child compare their rows.
enum class Aim : uint8_t {
  check,    ///< To count those that differ.
  repair,   ///< To put the parent's in their place.
  recover,  ///< One end was restored, so either may have what the other has lost.
  adopt,    ///< The child had rows of its own when it joined.
  last = adopt
};

}  // namespace packmule
