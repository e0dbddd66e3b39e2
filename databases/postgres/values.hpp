// Values cross the connection as text, which the pinned settings make exact for every type.
#pragma once

#include <optional>

#include "model/kind.hpp"
#include "model/rows.hpp"

namespace packmule::postgres {

/// The value may borrow `text`. Bytes that it does not borrow go to `keeper`.
Value value_from(Kind kind, Bytes text, Arena& keeper);
/// A value that lasts as long as `rows`.
Value kept_value(Kind kind, std::optional<Bytes> text, Rows& rows);
std::string bytes_from_hex(Bytes text);

/// In COPY's text format.
void append_field(Kind kind, Value value, std::string& line);
/// Takes the next field off a line of COPY's.
Value take_field(Kind kind, Bytes& line, Rows& keeper);

}  // namespace packmule::postgres
