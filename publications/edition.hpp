// A publication is changed, and so are its tables, while children still hold what it said before. So what a
// child was last sent is kept as editions, which never change, and a scan sends the difference from those to
// the present ones.
#pragma once

#include "publications/publication.hpp"

namespace packmule {

/// A publication as it stood, with what it showed of each table. Its id is its fingerprint.
struct Edition {
  Publication publication;
  /// One for each published table: only its visible columns, each with its rule, and its terms.
  std::vector<Table> views;

  static auto fields(auto& self) { return std::tie(self.publication, self.views); }
};

using EditionId = Id<struct EditionKind>;

/// A subscription to one edition.
struct Holding {
  EditionId edition;
  std::string value;

  auto operator<=>(const Holding&) const = default;
  static auto fields(auto& self) { return std::tie(self.edition, self.value); }
};

using Holdings = std::vector<Holding>;

/// What a child holds from one batch on.
struct Grant {
  BatchNumber from;
  Holdings holdings;

  static auto fields(auto& self) { return std::tie(self.from, self.holdings); }
};

using Editions = Shelf<ShelfName::editions, Edition>;
/// By link, the oldest first. An earlier one is kept while the child may still send what it wrote under it.
using Grants = Shelf<ShelfName::grants, std::vector<Grant>>;

EditionId id_of(const Edition& edition);
/// What a subscriber is shown of the table.
Table view_of(const PublishedTable& published, const Table& table);

/// None before the first load.
Holdings granted(const StoreReader& store, LinkId link);
/// Each that may have been in force for a child that had applied `base`, the oldest first.
std::vector<Holdings> granted_since(const StoreReader& store, LinkId link, BatchNumber base);
/// `freed` is as in a link's stream.
void forget_grants(StoreWriter& store, LinkId link, BatchNumber freed);
/// Those that no grant names. Returns whether there were any.
bool forget_editions(StoreWriter& store);

}  // namespace packmule
