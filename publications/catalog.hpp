#pragma once

#include <map>

#include "publications/edition.hpp"
#include "publications/selection.hpp"

namespace packmule {

/// Names a set of rows: the same selection with the same value always has the same one.
using Stake = Id<struct StakeKind>;

/// One subscription's hold on a table.
struct Claim {
  const Selection* selection = nullptr;
  std::string value;
  Stake stake;
};

/// The value counts only if the selection is split.
Claim claim_on(const Selection& selection, const std::string& value);

/// What a child gets of one table, under all its subscriptions together.
struct Share {
  const Table* table = nullptr;
  const Table* view = nullptr;  ///< As its edition has it.
  std::vector<ColumnIndex> visible;
  std::vector<ColumnIndex> sent;  ///< The same, less the generated columns, which come last.
  Terms terms;
  Rules rules;
  std::vector<Claim> claims;

  /// Whether it covers every row.
  bool is_whole() const;
  bool is_related() const;
  bool gets_rows() const { return terms.direction != Direction::up; }
  bool has_key_blocks() const { return table->key_blocks && terms.wants_key_blocks(); }
  /// The part of the key that comes from key blocks.
  std::optional<ColumnIndex> counted_key() const {
    return has_key_blocks() ? table->counted_key() : std::nullopt;
  }
};

using Shares = std::map<TableId, Share>;

/// The publications and captured tables of a site, as they stand when it is made.
class Catalog {
 public:
  Catalog(const StoreReader& store, Database& database);

  /// Those that have keys.
  const std::map<TableId, Table>& tables() const { return tables_; }
  const Table* find(TableId table) const;
  const Table* find(std::string_view name) const;
  /// Of any captured table, even one that is only watched. Throws for any other.
  TableId id_of_any(const std::string& name) const;
  /// Those of the first publication that has the table, else the parent's.
  Rules rules_of(const Table& table) const;

  /// Takes it for published, though its tables may not be captured.
  void rehearse(const Publication& publication);
  /// To the present editions.
  Holdings holdings(const std::vector<Subscription>& subscriptions);
  const Edition& edition(EditionId id) const { return editions_.at(id); }
  /// Throws if the holdings disagree on a table.
  const Shares& shares(const Holdings& holdings);
  /// All that any of them allows a child to write. The latest comes last.
  Shares widest_shares(const std::vector<Holdings>& grants);

  Filter& filter(const Table& table, const Criteria& criteria);
  Join& join(const Selection& follower, const Lead& lead, Toward toward);

 private:
  const Table& captured(const std::string& name, TableId id = {}) const;
  const std::deque<Selection>& selections(EditionId id);
  void add_claims(const Holding& holding, Shares& shares);

  Database& database_;
  std::map<std::string, Publication> publications_;
  std::map<TableId, Table> tables_;
  std::map<std::string, TableId> watched_;
  std::map<std::string, TableId> ids_;
  std::map<EditionId, Edition> editions_;
  std::map<std::string, EditionId> present_editions_;
  std::map<EditionId, std::deque<Selection>> selections_;
  std::map<Holdings, Shares> shares_;
  std::map<std::pair<TableId, Criteria>, std::unique_ptr<Filter>> filters_;
  std::map<std::pair<const Lead*, Toward>, std::unique_ptr<Join>> joins_;
};

}  // namespace packmule
