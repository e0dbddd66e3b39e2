// Whose a row is when that depends on the rows that it follows. It is worked out afresh from the database as
// it stands, by joins up to the rows that belong by their own criteria.
#pragma once

#include <unordered_map>

#include "publications/catalog.hpp"
#include "publications/members.hpp"
#include "publications/tested_rows.hpp"

namespace packmule {

/// The distinct sets of audiences that have been met, so that a row's set is one number.
class AudienceSets {
 public:
  using Set = uint32_t;
  static constexpr Set nobody = 0;

  Set of(const std::vector<Audience>& audiences);
  Set join(Set a, Set b);
  const std::vector<Audience>& operator[](Set set) const { return sets_[set]; }

 private:
  std::vector<std::vector<Audience>> sets_ = {{}};
  std::map<std::vector<Audience>, Set> numbers_ = {{{}, nobody}};
  std::map<std::pair<Set, Set>, Set> unions_;
};

/// What one test of rows allows.
struct Leniency {
  bool ignores_where = false;
  /// Says of a row that is followed, and that belongs to nobody, that it counts as every audience's.
  std::function<bool(const Table&, Row)> vouches_for;
  /// Rows that are followed need no test if they are here.
  TestedRows* tested = nullptr;
};

/// For one selection, and the audiences that claim it.
class Lineage {
 public:
  using Set = AudienceSets::Set;
  using Claimants =
      std::vector<std::pair<Audience, std::string>>;  ///< Each with its subscribe-by value, in order.

  Lineage(Catalog& catalog, const Selection& selection, const Claimants& claimants, const Leniency& leniency,
          AudienceSets& sets);

  std::vector<Set> test(const Rows& rows) { return test(rows, false); }
  /// Call it once the database has changed.
  void forget();

 private:
  /// What each row has by itself, or through other tables.
  struct Start {
    std::vector<Set> sets;
    std::vector<bool> may_follow;
  };

  struct Tree;

  std::vector<Set> test(const Rows& rows, bool are_followed);
  std::vector<Set> recall_or_test(const Rows& followed);
  Set audiences_of(const std::vector<Stake>& stakes);
  Start start(const Rows& rows, bool are_followed);
  void follow_other(const Lead& lead, Lineage& theirs, const Rows& rows, Start& found);
  /// Adds what rows have through others of their own table.
  void climb(const Rows& rows, Start& found);
  Rows add_level(const Rows& level, size_t first_vertex, Tree& tree);

  Catalog& catalog_;
  const Selection& selection_;
  const Leniency& leniency_;
  AudienceSets& sets_;
  Filter* roots_ = nullptr;
  Filter* gate_ = nullptr;
  std::map<std::string, Set, std::less<>> by_label_;
  std::multimap<Stake, Audience> by_stake_;
  std::map<std::vector<Stake>, Set> by_stakes_;
  Set everybody_ = AudienceSets::nobody;
  std::vector<std::pair<const Lead*, std::unique_ptr<Lineage>>> others_;
  std::vector<const Lead*> own_leads_;
  std::unordered_map<std::string, Set> ancestors_;  // By key.
};

}  // namespace packmule
