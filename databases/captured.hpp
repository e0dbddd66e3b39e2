// Why a table is captured.
#pragma once

#include <algorithm>

#include "databases/database.hpp"
#include "model/text.hpp"

namespace packmule {

enum class Source : uint8_t {
  published,
  provided,  ///< A parent fills a table that the application made.
  created,   ///< By a parent's definition, so its columns follow the parent's.
  last = created
};

/// Each includes those before it.
enum class Need { none, watching, capturing, key_blocks };

inline Need need_of(const std::vector<WantedTable>& wanted, const std::string& table) {
  Need need = Need::none;
  for (const WantedTable& each : wanted) {
    if (same_name(each.name, table))
      need = std::max(need, each.is_only_watched ? Need::watching
                            : each.key_blocks    ? Need::key_blocks
                                                 : Need::capturing);
  }
  return need;
}

inline bool serves(const Table& captured, Need need) {
  return need != Need::none && captured.is_only_watched() == (need == Need::watching);
}

}  // namespace packmule
