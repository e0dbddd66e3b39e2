#include "store/sorter.hpp"

#include <endian.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <queue>
#include <span>
#include <utility>

namespace packmule {
namespace {

std::array<uint64_t, 2> start_of(Bytes key) {
  std::array<uint64_t, 2> start{};
  std::memcpy(start.data(), key.data(), std::min(key.size(), sizeof start));
  return {be64toh(start[0]), be64toh(start[1])};
}

struct Entry {
  Bytes key;
  Bytes value;
  Bytes whole;
};

}  // namespace

/// Where a record lies, with the start of its key, so that most comparisons stay in the cache.
struct Sorter::Slot {
  std::array<uint64_t, 2> start;
  uint64_t offset;
};

class Sorter::Run {
 public:
  Run() = default;
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() {
    if (!mapped_.empty()) ::munmap(const_cast<char*>(mapped_.data()), mapped_.size());
  }

  size_t memory() const { return gathered_.size() + gathered_slots_.size() * sizeof(Slot); }
  size_t size() const { return slots_.size(); }
  const Slot& slot(size_t index) const { return slots_[index]; }

  /// Growing by doubling would touch twice the memory, and fresh pages are slow to come by.
  void expect(size_t budget) {
    if (gathered_.size() < budget / 64 || gathered_.capacity() >= budget) return;
    gathered_slots_.reserve(gathered_slots_.size() * (budget / memory() + 1));
    gathered_.reserve(budget);
  }

  void add(Bytes key, Bytes value) {
    gathered_slots_.push_back({start_of(key), gathered_.size()});
    ByteWriter out(gathered_);
    out.put(key);
    out.put(value);
  }

  Entry entry(const Slot& slot) const {
    const Bytes from = records_.substr(slot.offset);
    ByteReader in(from);
    const auto key = in.take<Bytes>();
    const auto value = in.take<Bytes>();
    return {key, value, from.substr(0, from.size() - in.rest().size())};
  }

  /// Records are sorted far from where they lie, so reading asks for them early.
  Entry read_ahead(size_t index) const {
    if (index + 8 < size()) __builtin_prefetch(records_.data() + slots_[index + 8].offset);
    return entry(slots_[index]);
  }

  void sort() {
    records_ = gathered_;
    slots_ = gathered_slots_;
    const auto before = [this](const Slot& a, const Slot& b) {
      if (a.start[0] != b.start[0]) return a.start[0] < b.start[0];
      return a.start[1] != b.start[1] ? a.start[1] < b.start[1] : entry(a).key < entry(b).key;
    };
    if (!std::ranges::is_sorted(gathered_slots_, before)) std::ranges::stable_sort(gathered_slots_, before);
  }

  void spill(const std::filesystem::path& folder);

  size_t lower_bound(Bytes key) const {
    const auto start = start_of(key);
    const auto earlier = [&](const Slot& slot) {
      return slot.start != start ? slot.start < start : entry(slot).key < key;
    };
    return static_cast<size_t>(std::ranges::partition_point(slots_, earlier) - slots_.begin());
  }

 private:
  std::string gathered_;
  std::vector<Slot> gathered_slots_;
  Bytes mapped_;
  Bytes records_;
  std::span<const Slot> slots_;
};

void Sorter::Run::spill(const std::filesystem::path& folder) {
  std::string name = folder / "spill-XXXXXX";
  const auto close = [](FILE* file) { std::fclose(file); };
  std::vector<char> buffer(1U << 20);
  const auto failure = [&] { return system_failure("write a temporary file in " + folder.string()); };
  const int descriptor = ::mkstemp(name.data());
  if (descriptor < 0) throw failure();
  const std::unique_ptr<FILE, decltype(close)> file(::fdopen(descriptor, "w+"));
  if (::unlink(name.c_str()) != 0 || !file) throw failure();
  std::setvbuf(file.get(), buffer.data(), _IOFBF, buffer.size());

  uint64_t offset = 0;
  for (size_t i = 0; i < size(); ++i) {
    const Bytes record = read_ahead(i).whole;
    ::fwrite_unlocked(record.data(), 1, record.size(), file.get());
    gathered_slots_[i].offset = std::exchange(offset, offset + record.size());
  }
  for (; offset % alignof(Slot) != 0; ++offset) std::fputc(0, file.get());
  std::fwrite(slots_.data(), 1, slots_.size_bytes(), file.get());
  if (std::fflush(file.get()) != 0 || std::ferror(file.get()) != 0) throw failure();

  const size_t length = offset + slots_.size_bytes();
  const void* address = ::mmap(nullptr, length, PROT_READ, MAP_SHARED, ::fileno(file.get()), 0);
  if (address == MAP_FAILED && errno == ENOMEM) throw std::bad_alloc();
  if (address == MAP_FAILED) throw failure();
  records_ = mapped_ = {static_cast<const char*>(address), length};
  slots_ = {reinterpret_cast<const Slot*>(mapped_.data() + offset), slots_.size()};
  std::string().swap(gathered_);
  std::vector<Slot>().swap(gathered_slots_);
}

Sorter::Sorter(std::filesystem::path spill_folder, size_t budget)
    : spill_folder_(std::move(spill_folder)), budget_(budget) {
  runs_.push_back(std::make_unique<Run>());
}

Sorter::~Sorter() = default;

void Sorter::add(Bytes key, Bytes value) {
  ensure(!finished_, "all adding precedes all reading");
  if (Run& run = *runs_.back(); run.memory() > 0 && run.memory() + key.size() + value.size() > budget_) {
    run.sort();
    run.spill(spill_folder_);
    runs_.push_back(std::make_unique<Run>());
  }
  runs_.back()->add(key, value);
  runs_.back()->expect(budget_);
  empty_ = false;
}

void Sorter::finish() {
  if (!std::exchange(finished_, true)) runs_.back()->sort();
}

void Sorter::each(const Visit& visit) {
  finish();
  struct Head {
    Entry entry;
    size_t run;
    size_t index;
  };
  const auto later = [](const Head& a, const Head& b) {
    const int order = a.entry.key.compare(b.entry.key);
    return order != 0 ? order > 0 : a.run > b.run;
  };
  std::priority_queue<Head, std::vector<Head>, decltype(later)> heads;
  for (size_t run = 0; run < runs_.size() && !empty_; ++run) heads.push({runs_[run]->read_ahead(0), run, 0});

  while (!heads.empty()) {
    Head head = heads.top();
    heads.pop();
    for (const Run& run = *runs_[head.run];;) {
      visit(head.entry.key, head.entry.value);
      if (++head.index == run.size()) break;
      head.entry = run.read_ahead(head.index);
      if (heads.empty() || !later(head, heads.top())) continue;
      heads.push(head);
      break;
    }
  }
}

bool Sorter::has(Bytes key) {
  bool found = false;
  find(key, [&](Bytes, Bytes) { found = true; });
  return found;
}

void Sorter::find(Bytes key, const Visit& visit) {
  finish();
  for (const auto& run : runs_) {
    for (size_t i = run->lower_bound(key); i < run->size(); ++i) {
      const Entry entry = run->entry(run->slot(i));
      if (entry.key != key) break;
      visit(entry.key, entry.value);
    }
  }
}

}  // namespace packmule
