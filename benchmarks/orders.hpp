// The application: a table of orders, and edits to it that are the same on every run.
#pragma once

#include <array>
#include <span>

#include "benchmarks/database.hpp"

namespace packmule::bench {

constexpr const char* orders_table = "orders";

struct Order {
  int64_t id;
  std::string_view region;
  int64_t customer;
  std::string_view status;
  int64_t qty;
  double price;
  int64_t created;
  std::string note;
};

struct Edit {
  enum class Kind { insert, set_status, set_amount, erase };

  Kind kind;
  Order order;  ///< Its key, and the values for the columns that the edit sets.
};

/// Percentages. The edits that neither insert nor delete set one or two columns of a random row.
struct Mix {
  std::string_view name;
  int64_t inserts = 0;
  int64_t deletes = 0;
  int64_t hot_updates = 0;  ///< The share of the updates that fall on the table's last 1,000 rows.
};

constexpr Mix inserts{.name = "inserts", .inserts = 100};
constexpr Mix updates{.name = "random updates"};
constexpr Mix mixed{.name = "mixed changes", .inserts = 25, .deletes = 5, .hot_updates = 80};

/// Edits for a table that holds the ids from 1 to `rows`.
std::vector<Edit> draw_edits(const Mix& mix, int64_t count, int64_t rows);

/// Makes a database with so many orders, and an index on their customer. Returns `file`.
std::filesystem::path create_orders(std::filesystem::path file, int64_t rows);

/// Makes edits through prepared statements, in whatever transaction is open.
class Clerk {
 public:
  explicit Clerk(Sql& database);

  void make(const Edit& edit);
  void make(std::span<const Edit> edits);

 private:
  Statement insert_;
  Statement set_status_;
  Statement set_amount_;
  Statement erase_;
};

}  // namespace packmule::bench
