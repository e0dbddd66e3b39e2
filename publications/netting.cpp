#include "publications/netting.hpp"

#include <utility>

#include "model/packing.hpp"

namespace packmule {
namespace {

constexpr size_t most_values = 1U << 18;
constexpr uint32_t last_segment = (1U << 24) - 1;

enum class After : uint8_t { untold, gone, image, last = image };

/// A row as the sorter holds it: packed, and packed again with only the values that then changed.
struct Image {
  Bytes whole;
  Bytes changed;

  Row unpack_to(std::span<Value> row) const {
    for (const Bytes layer : {whole, changed}) {
      ByteReader in(layer);
      for (size_t i = 0; i < row.size() && !layer.empty(); ++i) {
        if (const Value value = unpack_value(in); value.present()) row[i] = value;
      }
    }
    return row;
  }
};

/// Gathers the sorted entries of some rows, looks up those whose end the log does not tell, and hands them
/// on.
class Window {
 public:
  Window(View& view, uint64_t entries, const std::function<void(const NetRows&)>& visit)
      : view_(view), visit_(visit) {
    net_.entries_in_all = entries;
  }

  void add(const Table& table, uint32_t segment, Bytes key, Bytes entry) {
    const bool is_new_row = key != last_key_ || segment != net_.segment;
    if (is_new_row) start_row(table, segment, key);
    ++net_.entries_read;
    ByteReader in(entry);
    const auto before = in.take<Before>();
    const auto arrival = in.take<Arrival>();
    if (is_new_row || arrival.link != stretches_.back().arrival.link) stretches_.push_back({arrival});
    Pending& stretch = stretches_.back();
    stretch.arrival.settle = stretch.arrival.settle || arrival.settle;
    if (before == Before::named) return;
    const auto after = in.take<After>();
    const Bytes changed = after == After::image ? in.take<Bytes>() : Bytes();
    ends_.back() = after == After::untold
                       ? std::nullopt
                       : std::optional(after == After::gone ? Image() : Image{in.rest(), changed});
    if (before != Before::absent) stretch.last_image = in.rest();
    // The first entry that is not an update tells whether the row was there.
    if (!stretch.image || (!stretch.is_certain && before == Before::absent)) stretch.image = in.rest();
    stretch.is_certain = stretch.is_certain || before != Before::updated;
  }

  void flush() {
    if (keys_.empty()) return;
    starts_.push_back(stretches_.size());
    if (std::ranges::none_of(ends_, &std::optional<Image>::has_value)) {
      view_.fetch(*net_.table, keys_, [this](size_t first, const Rows& now) { hand_on(first, now); });
    } else {
      fetch_the_untold();
    }
    keys_.reset(keys_.width());
    stretches_.clear();
    starts_.clear();
    ends_.clear();
  }

 private:
  struct Pending {
    Arrival arrival;
    std::optional<Bytes> image;  // Empty if the row was not there. None if the stretch only names it.
    Bytes last_image;
    bool is_certain = false;
  };

  void start_row(const Table& table, uint32_t segment, Bytes key) {
    if (net_.table != &table || net_.segment != segment || keys_.full() ||
        stretches_.size() * table.width() >= most_values) {
      flush();
      keys_.reset(table.key_width);
      net_.table = &table;
      net_.segment = segment;
    }
    unpack_key_into(keys_, key);
    starts_.push_back(stretches_.size());
    ends_.emplace_back();
    last_key_ = key;
  }

  void fetch_the_untold() {
    Rows untold(keys_.width());
    for (size_t row = 0; row < keys_.size(); ++row) {
      if (!ends_[row]) untold.add(keys_[row]);
    }
    size_t next = 0;
    const auto hand_on_through = [&](size_t, const Rows& found) {
      const size_t first = next;
      now_.reset(net_.table->width());
      for (size_t used = 0; next < keys_.size() && (ends_[next] || used < found.size()); ++next) {
        if (ends_[next]) {
          ends_[next]->unpack_to(now_.add());
        } else {
          std::ranges::copy(found[used++], now_.add().begin());
        }
      }
      hand_on(first, now_);
    };
    untold.empty() ? hand_on_through(0, untold) : view_.fetch(*net_.table, untold, hand_on_through);
  }

  /// The row as this stretch found it.
  Row unpack_start(size_t stretch, size_t end, Row now, std::span<Value> row) const {
    while (stretch < end && !stretches_[stretch].image) ++stretch;
    if (stretch < end) return Image{*stretches_[stretch].image}.unpack_to(row);
    std::ranges::copy(now, row.begin());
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
      Row before = unpack_start(starts_[first + row], end, now[row], net_.was.edit(row));
      for (size_t i = starts_[first + row]; i < end; ++i) {
        const Row after =
            i + 1 == end ? now[row] : unpack_start(i + 1, end, now[row], net_.between.edit(between++));
        net_.all_stretches.push_back({stretches_[i].arrival, before, after});
        before = after;
      }
      if (net_.table->purges) Image{stretches_[end - 1].last_image}.unpack_to(net_.last_logged.edit(row));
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
  std::vector<std::optional<Image>> ends_;
  Rows now_;
  NetRows net_;
};

}  // namespace

void Netting::add(const LogEntry& entry, uint32_t segment) {
  const Table& table = *entry.table;
  if (table.is_only_watched()) return;
  if (last_table_ == nullptr || last_table_->id != table.id)
    last_table_ = &tables_.try_emplace(table.id, table).first->second;
  key_.clear();
  value_.clear();
  ByteWriter key(key_);
  ByteWriter value(value_);
  if (entry.commit != 0) {
    segment_bytes_ = 3;
    key.fixed(std::min(segment, last_segment), segment_bytes_);
    is_cut_ = is_cut_ || segment > 0;
  }
  pack_key(table.id, table.key(entry.row), key);
  value.put(entry.before);
  value.put(entry.arrival);
  const bool has_image = entry.before == Before::updated || entry.before == Before::present;
  value.put(!entry.after ? After::untold : exists(*entry.after) ? After::image : After::gone);
  if (entry.after && exists(*entry.after)) {
    changed_.assign(entry.after->begin(), entry.after->end());
    for (size_t i = 0; has_image && i < changed_.size(); ++i) {
      if (changed_[i] == entry.row[i]) changed_[i] = {};
    }
    packed_change_.clear();
    ByteWriter change(packed_change_);
    pack(changed_, change);
    value.put(packed_change_);
  }
  if (has_image) pack(entry.row, value);
  sorter_->add(key_, value_);
  ++entries_;
}

void Netting::join_segments() {
  if (!std::exchange(is_cut_, false)) return;
  auto joined = std::make_unique<Sorter>(spill_folder_);
  sorter_->each([&](Bytes place, Bytes entry) { joined->add(place.substr(segment_bytes_), entry); });
  sorter_ = std::move(joined);
  segment_bytes_ = 0;
}

bool Netting::has(Bytes packed_key) {
  return sorter_->has(key_.assign(segment_bytes_, '\0').append(packed_key));
}

void Netting::each(View& view, const std::function<void(const NetRows&)>& visit) {
  for (std::string* buffer : {&value_, &packed_change_})
    std::string().swap(*buffer);  // As large as the largest row.
  Window window(view, entries_, visit);
  sorter_->each([&](Bytes place, Bytes entry) {
    ByteReader in(place);
    const auto segment = static_cast<uint32_t>(in.fixed(segment_bytes_));
    if (const TableId id = table_of_key(in.rest()); last_table_->id != id) last_table_ = &tables_.at(id);
    window.add(*last_table_, segment, in.rest(), entry);
  });
  window.flush();
}

}  // namespace packmule
