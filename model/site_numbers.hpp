#pragma once

#include <cstdint>
#include <tuple>

namespace packmule {

constexpr uint32_t most_sites = 1U << 20;

/// A site's place among those of its fleet that generate keys. It uses the first of its numbers itself, and
/// hands the others to its children.
struct SiteNumbers {
  uint32_t in_fleet = 1024;
  uint32_t first = 0;
  uint32_t count = 1024;

  static auto fields(auto& self) { return std::tie(self.in_fleet, self.first, self.count); }
};

}  // namespace packmule
