#pragma once

#include <unordered_map>

#include "publications/catalog.hpp"

namespace packmule {

/// Stands for one or more children that are owed the same changes. The caller numbers them.
using Audience = uint32_t;

/// For each of some rows, the audiences that it belongs to, in order.
class Members {
 public:
  std::span<const Audience> operator[](size_t row) const {
    return std::span(audiences_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }
  bool has(size_t row, Audience audience) const { return std::ranges::binary_search((*this)[row], audience); }

 private:
  friend class Membership;
  std::vector<Audience> audiences_;
  std::vector<size_t> starts_;
};

/// Who the rows of one table belong to. Each filter is tried once on a row, however many audiences use it,
/// and the subscribers to a value are found by hash.
class Membership {
 public:
  Membership(Catalog& catalog, const Table& table) : catalog_(catalog), table_(table) {}

  /// Audiences are added in order.
  void add(Audience audience, const std::vector<Claim>& claims);
  void test(const Rows& rows, Members& members);

 private:
  struct Route {
    std::unordered_map<Bytes, std::vector<Audience>> audiences;  // By label.
    Rows labels;
  };

  Catalog& catalog_;
  const Table& table_;
  std::map<Filter*, Route> routes_;
  Arena labels_;
};

}  // namespace packmule
