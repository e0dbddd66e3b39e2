// An external sort. Records gather in memory; each time they outgrow the budget they are sorted and written
// to a nameless file, which is then mapped. Reading merges those runs with the last one, which stays in
// memory.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "model/bytes.hpp"

namespace packmule {

/// Any number of records, by key and then in the order that they were added. All adding precedes all reading.
class Sorter {
 public:
  /// The bytes last as long as the sorter.
  using Visit = std::function<void(Bytes key, Bytes value)>;

  explicit Sorter(std::filesystem::path spill_folder, size_t budget = 64U << 20);
  ~Sorter();

  void add(Bytes key, Bytes value);
  bool empty() const { return empty_; }
  void each(const Visit& visit);
  void find(Bytes key, const Visit& visit);
  bool has(Bytes key);

 private:
  struct Slot;
  class Run;
  void finish();

  std::filesystem::path spill_folder_;
  size_t budget_;
  std::vector<std::unique_ptr<Run>> runs_;
  bool empty_ = true;
  bool finished_ = false;
};

}  // namespace packmule
