#pragma once

#include "benchmarks/orders.hpp"
#include "benchmarks/pair.hpp"

namespace packmule::bench {

/// A database of orders that packmule has never touched, and a pair that starts from a copy of it.
struct Shop {
  explicit Shop(int64_t orders) : rows(orders), pair(create_orders(original(), rows), orders_table) {}

  std::filesystem::path original() const { return scratch / "original.db"; }

  int64_t rows;
  test::Scratch scratch;
  Pair pair;
};

}  // namespace packmule::bench
