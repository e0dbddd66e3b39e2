#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace packmule {

/// ASCII letters only, as SQL names and FAT names fold.
std::string lower_case(std::string_view text);
bool same_name(std::string_view a, std::string_view b);
/// False only if the SQL surely does not name it, however it might be quoted.
bool may_mention(std::string_view sql, std::string_view name);
/// A table's name without its schema.
std::string short_name(std::string_view table);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string hex(std::string_view bytes);
/// "1 row", "2 rows", "2 batches".
std::string counted(uint64_t count, std::string_view noun);

}  // namespace packmule
