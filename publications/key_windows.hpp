#pragma once

#include <functional>

#include "model/packing.hpp"
#include "model/table.hpp"

namespace packmule {

/// Gathers packed keys that come in order into sets of one table, with each key once.
class KeyWindows {
 public:
  using TableOf = std::function<const Table&(TableId)>;
  using Visit = std::function<void(const Table&, const Rows& keys)>;

  KeyWindows(TableOf table_of, Visit visit) : table_of_(std::move(table_of)), visit_(std::move(visit)) {}

  void add(Bytes key) {
    if (key == last_) return;
    if (last_.empty() || table_of_key(key) != table_of_key(last_) || keys_.full()) {
      flush();
      keys_.reset(table_of_(table_of_key(key)).key_width);
    }
    last_ = key;
    unpack_key_into(keys_, key);
  }

  void flush() {
    if (!keys_.empty()) visit_(table_of_(table_of_key(last_)), keys_);
    keys_.reset(keys_.width());
  }

 private:
  TableOf table_of_;
  Visit visit_;
  std::string last_;
  Rows keys_;
};

}  // namespace packmule
