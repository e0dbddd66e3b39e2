#pragma once

#include <compare>
#include <cstdint>
#include <tuple>

namespace packmule {

/// A number that mixes with no other kind of number. Zero stands for "none".
template <class Kind>
struct Id {
  uint64_t value = 0;

  Id next() const { return {value + 1}; }
  explicit operator bool() const { return value != 0; }
  auto operator<=>(const Id&) const = default;
  static auto fields(auto& self) { return std::tie(self.value); }
};

/// Random, and the same at both ends of the link.
using LinkId = Id<struct LinkKind>;
/// Given by the site that captures the table, and never used again there.
using TableId = Id<struct TableKind>;
/// Given in the same way. A column keeps it when it is renamed, or others come and go.
using ColumnId = Id<struct ColumnKind>;
/// Counts the batches of one direction of a link, from 1.
using BatchNumber = Id<struct BatchKind>;
/// Counts the messages of one direction of a link, from 1.
using MessageNumber = Id<struct MessageKind>;
/// The random name of a scan and of the batches that it made. A restored site uses numbers again, but no
/// token.
using Token = Id<struct TokenKind>;

struct BatchId {
  BatchNumber number;
  Token token;

  bool operator==(const BatchId&) const = default;
  static auto fields(auto& self) { return std::tie(self.number, self.token); }
};

}  // namespace packmule
