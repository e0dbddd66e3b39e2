#include "publications/netting.hpp"

#include "model/packing.hpp"

namespace packmule {
namespace {

constexpr size_t most_values = 1U << 18;

/// Gathers the sorted entries of some rows, and then looks the rows up and hands them on.
class Window {
 public:
  Window(View& view, const std::function<void(const NetRows&)>& visit) : view_(view), visit_(visit) {}

  void add(const Table& table, Bytes key, Bytes entry) {
    const bool is_new_row = key != last_key_;
    if (is_new_row) start_row(table, key);
    ByteReader in(entry);
    const auto before = in.take<Before>();
    const auto arrival = in.take<Arrival>();
    if (is_new_row || arrival.link != stretches_.back().arrival.link)
      stretches_.push_back({arrival, in.rest()});
    Pending& stretch = stretches_.back();
    stretch.arrival.settle = stretch.arrival.settle || arrival.settle;
    if (before != Before::absent) stretch.last_image = in.rest();
    // The first entry that is not an update tells whether the row was there.
    if (!stretch.is_certain && before == Before::absent) stretch.image = {};
    stretch.is_certain = stretch.is_certain || before != Before::updated;
  }

  void flush() {
    if (keys_.empty()) return;
    starts_.push_back(stretches_.size());
    view_.fetch(*net_.table, keys_, [this](size_t first, const Rows& now) { hand_on(first, now); });
    keys_.reset(keys_.width());
    stretches_.clear();
    starts_.clear();
  }

 private:
  struct Pending {
    Arrival arrival;
    Bytes image;  // Packed, and borrowed from the sorter. Empty if the row was not there.
    Bytes last_image;
    bool is_certain = false;
  };

  void start_row(const Table& table, Bytes key) {
    if (net_.table != &table || keys_.full() || stretches_.size() * table.width() >= most_values) {
      flush();
      keys_.reset(table.key_width);
      net_.table = &table;
    }
    unpack_key_into(keys_, key);
    starts_.push_back(stretches_.size());
    last_key_ = key;
  }

  static Row unpack_to(std::span<Value> row, Bytes image) {
    ByteReader in(image);
    for (size_t i = 0; i < row.size() && !image.empty(); ++i) row[i] = unpack_value(in);
    return row;
  }

  void hand_on(size_t first, const Rows& now) {
    const size_t count = now.size();
    net_.now = &now;
    net_.was.reset(now.width(), count);
    net_.between.reset(now.width(), starts_[first + count] - starts_[first] - count);
    net_.last_logged.reset(now.width(), net_.table->purges ? count : 0);
    net_.keys.clear();
    net_.all_stretches.clear();
    net_.starts.assign(1, 0);
    for (size_t row = 0, between = 0; row < count; ++row) {
      const size_t end = starts_[first + row + 1];
      Row before = unpack_to(net_.was.edit(row), stretches_[starts_[first + row]].image);
      for (size_t i = starts_[first + row]; i < end; ++i) {
        const Row after =
            i + 1 == end ? now[row] : unpack_to(net_.between.edit(between++), stretches_[i + 1].image);
        net_.all_stretches.push_back({stretches_[i].arrival, before, after});
        before = after;
      }
      if (net_.table->purges) unpack_to(net_.last_logged.edit(row), stretches_[end - 1].last_image);
      net_.keys.push_back(keys_[first + row]);
      net_.starts.push_back(net_.all_stretches.size());
    }
    visit_(net_);
  }

  View& view_;
  const std::function<void(const NetRows&)>& visit_;
  Bytes last_key_;
  Rows keys_;
  std::vector<Pending> stretches_;
  std::vector<size_t> starts_;
  NetRows net_;
};

}  // namespace

void Netting::add(const LogEntry& entry) {
  const Table& table = *entry.table;
  if (last_table_ == nullptr || last_table_->id != table.id)
    last_table_ = &tables_.try_emplace(table.id, table).first->second;
  key_.clear();
  value_.clear();
  ByteWriter key(key_);
  ByteWriter value(value_);
  pack_key(table.id, table.key(entry.row), key);
  value.put(entry.before);
  value.put(entry.arrival);
  if (entry.before != Before::absent) pack(entry.row, value);
  sorter_.add(key_, value_);
}

void Netting::each(View& view, const std::function<void(const NetRows&)>& visit) {
  std::string().swap(value_);  // It is as large as the largest row.
  Window window(view, visit);
  sorter_.each([&](Bytes key, Bytes entry) {
    if (const TableId id = table_of_key(key); last_table_->id != id) last_table_ = &tables_.at(id);
    window.add(*last_table_, key, entry);
  });
  window.flush();
}

}  // namespace packmule
