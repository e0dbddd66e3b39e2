// The layout that every carrier of files shares: messages for a site lie in FOLDER/NAME/.
#pragma once

#include <string>
#include <string_view>

namespace packmule {

/// Whether a file of this name may be a message. Sticks come back with names in capitals and with `._*`
/// files.
bool is_message_name(std::string_view name);

/// The SENDER of a message named SENDER-REST.mule.
std::string_view sender_of(std::string_view name);

/// The name under which a message is written before it gets its own. Each sender has one, so what a killed
/// pass leaves is overwritten by the next.
std::string temporary_name(std::string_view name);

std::string aside_name(std::string_view name);

}  // namespace packmule
