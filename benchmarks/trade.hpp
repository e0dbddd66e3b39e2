// Customers, their orders, the orders' lines and the lines' parcels, split among reps.
#pragma once

#include "benchmarks/servers.hpp"

namespace packmule::bench {

enum class Split { by_follows, by_column };

/// A parent with all the rows, and a child that holds those of one rep in two. Both have settled.
class Trade : public Sites {
 public:
  static constexpr int64_t orders_of_customer = 100;

  /// On SQLite if `servers` is null. Each order has one line, and each line one parcel.
  Trade(const Servers* servers, Split split, int64_t orders);

  /// One transaction at the parent.
  void write(const std::string& statements) const;
  /// Adds orders with their lines and parcels, for customers that are there.
  void add_orders(int64_t count);
  /// Changes a value in so many orders, lines and parcels, drawn from all over each table.
  void edit_orders(int64_t count) const;

  Pass time_sending() const;

  /// The rows in the messages that wait for the child, as "TABLE ID".
  Words rows_waiting() const;
  /// The same for a customer's rows at the parent.
  Words rows_of_customer(int64_t customer) const;
  /// Throws unless the child holds just its rep's rows.
  void require_level() const;

 private:
  const Servers* servers_;
  std::optional<ServerDatabase> source_;
  std::optional<ServerDatabase> copy_;
  int64_t customers_;
  int64_t orders_ = 0;
};

}  // namespace packmule::bench
