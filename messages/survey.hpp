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

  bool has(BatchId batch) const {
    return !batch.number || batch.number < floor || std::ranges::binary_search(tokens, batch.token);
  }
  static auto fields(auto& self) { return std::tie(self.floor, self.tokens); }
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

struct Findings {
  Aim aim{};
  Token seed;
  Ancestry ancestry;
  BatchId applied;  ///< The parent's last batch in the child's database before the survey.
  std::optional<BatchId>
      common;  ///< The last of the parent's that both databases stand on, if that is known.
  bool parent_went_back = false;  ///< Or may have.
  std::vector<Token> disowned;  ///< Of batches that it replays, although the child's database has lost them.

  static auto fields(auto& self) {
    return std::tie(self.aim, self.seed, self.ancestry, self.applied, self.common, self.parent_went_back,
                    self.disowned);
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

  static auto fields(auto& self) { return std::tie(self.id, self.sql); }
};

}  // namespace packmule
