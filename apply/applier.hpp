#pragma once

#include "apply/offenders.hpp"
#include "apply/past.hpp"
#include "model/site_name.hpp"

namespace packmule {

/// What one transaction's worth of a peer's changes is applied in, and the steps that both ends take there.
struct Bench {
  Transaction& transaction;
  Past& past;
  LinkId link;
  SiteName peer;
  Time now;
  /// Their changes go to the conflict log instead of the tables.
  const Offenders& left_out;
  Offenders& found;
  std::filesystem::path spill_folder;

  /// Records in the log what the row was before this apply touched it.
  void log(const Table& table, Row key, Row before, BatchNumber base, bool settle) const;
  void log_conflict(const Table& table, std::string_view kind, Row old, Row lost, Row kept) const;
  /// For a change that lost as a whole.
  void log_lost_change(const Table& table, std::string_view kind, Change change, Row kept) const;
  /// Notes an offender, by its packed key, and stops the row waiting.
  void give_up_on(const StuckRow& stuck, const std::string& offender) const;
};

struct Inquest;

/// How far a batch that a child sends again can be trusted to be new here.
enum class Warrant {
  chained,   ///< It follows on from our position.
  doubtful,  ///< It may repeat some of what the child sent before it was restored.
  none,
};

/// What is known of where some changes came from.
struct Provenance {
  BatchNumber base;
  /// For each column of the table, the child's kind. Empty if both ends keep values alike.
  std::vector<Kind> kinds;
  /// They tell the table's state: an insert for a row that the peer has, and an erase for one that it lacks.
  std::optional<Gap> gap;
  Inquest* inquest = nullptr;      ///< If they are part of a child's findings.
  std::optional<Warrant> warrant;  ///< If they are sent again there.
  BatchNumber replayed;            ///< And in which batch they were first sent.
  bool may_hold_news = false;      ///< These two are as in `Ranges`.
  bool lacks_values = false;
};

/// Parents and children treat a peer's changes differently.
class Applier {
 public:
  virtual ~Applier() = default;

  /// The changes have the table's own columns, and at most one for each key. They may be altered,
  /// and end with their keys as the table spells them.
  virtual void apply(const Table& table, Changes& changes, const Provenance& from) = 0;
  virtual void end_batch() = 0;
  /// Enforces constraints on the end state. If that finds offenders, the transaction must not be committed.
  virtual void finish() = 0;
};

/// Adds the write that turns one image of a row into another, if they differ.
void add_write(const Table& table, Row current, Row result, Changes& writes);
void write_row(Transaction& transaction, const Table& table, Row current, Row result, Origin origin);
std::string reason_of(const StuckRow& stuck);

}  // namespace packmule
