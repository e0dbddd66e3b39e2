#pragma once

#include <cstdint>
#include <string>

#include "model/value.hpp"

namespace packmule {

/// What a column's values stand for, whatever the engine. docs/postgresql.md gives each one's form.
enum class Kind : uint8_t {
  text,
  padded,  ///< Text in which spaces at the end count for nothing.
  integer,
  real,
  decimal,
  boolean,
  blob,
  date,
  time,
  timestamp,
  instant,  ///< A timestamp with a zone.
  uuid,
  json,
  array,
  other,  ///< Text that only its own engine understands.
  last = other
};

/// Whether two values are spellings of one value of this kind.
bool equivalent(Kind kind, Value a, Value b);
/// One spelling for all the equivalent values of a kind, as nearly as that can be had.
std::string plain_form(Kind kind, Value value);
/// Whether it is written as values of this kind are. It may still be out of their range.
bool looks_like(Kind kind, Value value);
/// A number's shortest exact digits, or else the value's own bytes.
std::string text_form(Value value);

}  // namespace packmule
