#pragma once

#include "apply/past.hpp"
#include "model/site_name.hpp"

namespace packmule {

/// One transaction's worth of a peer's changes. Parents and children treat them differently.
class Applier {
 public:
  struct Setting {
    Transaction& transaction;
    Past& past;
    LinkId link;
    SiteName peer;
    Time now;
  };

  explicit Applier(Setting setting) : at_(std::move(setting)) {}
  virtual ~Applier() = default;

  /// The changes have the table's own columns, and at most one for each key. They may be altered.
  virtual void apply(const Table& table, Changes& changes, BatchNumber base) = 0;
  /// Enforces constraints on the end state. Throws `hold_link` if one is broken.
  virtual void finish() = 0;

 protected:
  /// Records in the log what the row was before this apply touched it.
  void log(const Table& table, Row key, Row before, BatchNumber base, bool settle);
  void log_conflict(const Table& table, std::string_view kind, Row old, Row lost, Row kept);
  void erase(const Table& table, Row row);
  static Error broken_by(const StuckRow& stuck);

  Setting at_;
};

}  // namespace packmule
