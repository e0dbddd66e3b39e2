#include "benchmarks/orders.hpp"

#include <algorithm>
#include <random>

namespace packmule::bench {
namespace {

constexpr const char* schema = R"(CREATE TABLE orders(
  id INTEGER PRIMARY KEY, region TEXT NOT NULL, customer INTEGER NOT NULL, status TEXT NOT NULL,
  qty INTEGER NOT NULL, price REAL NOT NULL, created INTEGER NOT NULL, note TEXT NOT NULL))";

constexpr std::array regions = {"north", "south", "east", "west", "centre", "coast", "islands", "abroad"};
constexpr std::array statuses = {"new", "paid", "packed", "shipped", "delivered", "returned"};
constexpr int64_t customers = 100'000;
constexpr int64_t hot_rows = 1000;
constexpr int64_t vocabulary_size = 2000;
constexpr int64_t opening_day = 1'700'000'000;

/// Uses none of the standard distributions, whose results differ from one library to the next.
class Inventor {
 public:
  explicit Inventor(int64_t rows) : random_(static_cast<uint64_t>(rows)), rows_(rows), last_id_(rows) {
    while (std::ssize(words_) < vocabulary_size) words_.push_back(word());
  }

  Edit edit(const Mix& mix) {
    const int64_t roll = below(100);
    if (roll < mix.inserts) return {Edit::Kind::insert, order(++last_id_)};
    if (roll < mix.inserts + mix.deletes) return {Edit::Kind::erase, order(1 + below(rows_))};
    const int64_t choices = below(100) < mix.hot_updates ? std::min(hot_rows, rows_) : rows_;
    return {below(2) == 0 ? Edit::Kind::set_status : Edit::Kind::set_amount, order(rows_ - below(choices))};
  }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % static_cast<uint64_t>(limit)); }

  /// Small numbers come up far more often than large ones.
  int64_t skewed_below(int64_t limit) { return below(1 + below(1 + below(limit))); }

  template <class Choices>
  typename Choices::value_type one_of(const Choices& choices) {
    return choices[static_cast<size_t>(below(std::ssize(choices)))];
  }

  std::string word() {
    std::string letters;
    for (int64_t syllables = 1 + below(4); syllables > 0; --syllables)
      letters += {one_of(std::string_view("bcdfghklmnprstvw")), one_of(std::string_view("aeiou"))};
    return letters;
  }

  std::string note() {
    std::string text;
    for (int64_t length = below(8); length > 0; --length)
      text += words_[static_cast<size_t>(skewed_below(vocabulary_size))] + (length > 1 ? " " : "");
    return text;
  }

  Order order(int64_t id) {
    return {.id = id,
            .region = one_of(regions),
            .customer = 1 + below(customers),
            .status = one_of(statuses),
            .qty = 1 + skewed_below(100),
            .price = static_cast<double>(99 + below(50'000)) / 100,
            .created = opening_day + 30 * id + below(30),
            .note = note()};
  }

  std::mt19937_64 random_;
  int64_t rows_;
  int64_t last_id_;
  std::vector<std::string> words_;
};

}  // namespace

std::vector<Edit> draw_edits(const Mix& mix, int64_t count, int64_t rows) {
  Inventor inventor(rows);
  std::vector<Edit> edits(static_cast<size_t>(count));
  for (Edit& edit : edits) edit = inventor.edit(mix);
  return edits;
}

std::filesystem::path create_orders(std::filesystem::path file, int64_t rows) {
  Sql database = open_tuned(file);
  database("BEGIN");
  database(schema);
  Clerk(database).make(draw_edits(inserts, rows, 0));
  database("CREATE INDEX orders_by_customer ON orders(customer); COMMIT");
  return file;
}

Clerk::Clerk(Sql& database)
    : insert_(database, "INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?)"),
      set_status_(database, "UPDATE orders SET status = ? WHERE id = ?"),
      set_amount_(database, "UPDATE orders SET qty = ?, price = ? WHERE id = ?"),
      erase_(database, "DELETE FROM orders WHERE id = ?") {}

void Clerk::make(const Edit& edit) {
  const auto& [id, region, customer, status, qty, price, created, note] = edit.order;
  switch (edit.kind) {
    case Edit::Kind::insert: return insert_(id, region, customer, status, qty, price, created, note);
    case Edit::Kind::set_status: return set_status_(status, id);
    case Edit::Kind::set_amount: return set_amount_(qty, price, id);
    case Edit::Kind::erase: return erase_(id);
  }
}

void Clerk::make(std::span<const Edit> edits) {
  for (const Edit& edit : edits) make(edit);
}

}  // namespace packmule::bench
