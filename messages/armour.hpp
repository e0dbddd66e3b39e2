// A ticket's bytes as text that survives being mailed, quoted, rewrapped and pasted.
#pragma once

#include <string>

#include "model/bytes.hpp"

namespace packmule {

std::string armour(Bytes ticket);

/// Finds the ticket in a text. Throws `person`, with the cause, if there is not exactly one whole ticket.
std::string remove_armour(std::string_view text);

/// Whether the text holds a ticket, whole or not, or says that it has been used.
bool is_ticket_file(std::string_view text);

/// What takes a ticket's place once it has been used. `remove_armour` knows it.
std::string used_ticket();

}  // namespace packmule
