// What the two ends say when they compare their rows. A parent sends a survey, which has checksums. The
// child's findings have its rows in the ranges that differ.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/aim.hpp"
#include "model/ids.hpp"

namespace packmule {

/// Which of a site's own batches its database stands on.
struct Ancestry {
  BatchNumber floor;          ///< All below it.
  std::vector<Token> tokens;  ///< And those with these. In order.
  bool is_partial = false;    ///< It may stand on any earlier ones too.

  bool has(BatchId batch) const {
    return !batch.number || batch.number < floor || std::ranges::binary_search(tokens, batch.token);
  }
  static auto fields(auto& self) { return std::tie(self.floor, self.tokens, self.is_partial); }
};

struct Survey {
  Aim aim{};
  Token seed;  ///< Of the checksums.
  Ancestry ancestry;
  BatchId applied;  ///< The child's last batch in the parent's database.

  static auto fields(auto& self) { return std::tie(self.aim, self.seed, self.ancestry, self.applied); }
};

struct TableChecksums {
  std::string sums;  ///< Eight bytes for each range.
  bool is_up_only = false;

  static auto fields(auto& self) { return std::tie(self.sums, self.is_up_only); }
};

/// How many of the child's batches one of the parent's scans had seen.
struct Sight {
  Token scan;
  BatchNumber applied;

  static auto fields(auto& self) { return std::tie(self.scan, self.applied); }
};

struct Findings {
  Aim aim{};
  Token seed;
  Ancestry ancestry;
  BatchId applied;  ///< The parent's last batch in the child's database before the survey.
  std::optional<BatchId>
      common;  ///< The last of the parent's that both databases stand on, if that is known.
  bool parent_went_back = false;  ///< Or may have.
  std::vector<Token> disowned;  ///< Of batches that it replays, although the child's database has lost them.
  std::vector<Sight> sights;    ///< Of scans that the parent's database has lost.
  bool has_moved_on =
      false;  ///< The child has applied batches since `applied`, in a recovery that did not end.
  bool has_crossed =
      false;  ///< The parent has applied batches of the child's that its lost ones had not seen.

  static auto fields(auto& self) {
    return std::tie(self.aim, self.seed, self.ancestry, self.applied, self.common, self.parent_went_back,
                    self.disowned, self.sights, self.has_moved_on, self.has_crossed);
  }
};

/// Comes before the chunks of an earlier batch that a child sends again.
struct Replay {
  BatchId batch;
  bool is_disowned = false;  ///< The child's database went back to before it.
  bool chains = false;       ///< It follows on from the parent's position.

  static auto fields(auto& self) { return std::tie(self.batch, self.is_disowned, self.chains); }
};

/// Comes before all of a child's rows in some ranges of a table.
struct Ranges {
  uint32_t count = 0;               ///< Into how many the table is cut.
  std::vector<uint32_t> differing;  ///< In order.
  bool may_hold_news = false;       ///< Any row may have a change that no batch tells of.
  bool lacks_values = false;        ///< The child has yet to be given those of some column.

  static auto fields(auto& self) {
    return std::tie(self.count, self.differing, self.may_hold_news, self.lacks_values);
  }
};

struct Script {
  Token id;
  std::string sql;
  bool may_have_run = false;  ///< In a time that a restore has undone at the child, but not at the parent.
  bool is_unheard = false;    ///< None of the child's batches that the parent has applied came after it.

  static auto fields(auto& self) { return std::tie(self.id, self.sql, self.may_have_run, self.is_unheard); }
};

}  // namespace packmule
