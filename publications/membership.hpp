#pragma once

#include "publications/lineage.hpp"

namespace packmule {

/// Who the rows of one table belong to. Each filter is tried once on a row, however many audiences use it,
/// and the subscribers to a value are found by hash. Rows that a claim relates to are read from the database
/// as it stands.
class Membership {
 public:
  Membership(Catalog& catalog, const Table& table, Leniency leniency = {})
      : catalog_(catalog), table_(table), leniency_(std::move(leniency)) {}
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;

  /// Audiences are added in order, and before any test.
  void add(Audience audience, const Claim& claim);
  void add(Audience audience, const std::vector<Claim>& claims);
  void test(const Rows& rows, Members& members);
  /// Call it once the database has changed.
  void forget();

  /// Tests all of the table's rows.
  void read_table(View& view, const std::filesystem::path& spill_folder,
                  const std::function<void(const Rows&, const Members&)>& visit);

 private:
  struct Route {
    std::unordered_map<Bytes, std::vector<Audience>> audiences;  // By label.
    Rows labels;
  };

  struct RelatedRoute {
    Lineage::Claimants claimants;
    std::optional<Lineage> lineage;
    std::vector<Lineage::Set> sets;
  };

  Catalog& catalog_;
  const Table& table_;
  Leniency leniency_;
  std::map<Filter*, Route> routes_;
  std::map<const Selection*, RelatedRoute> related_;
  AudienceSets sets_;
  Arena labels_;
};

}  // namespace packmule
