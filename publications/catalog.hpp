#pragma once

#include <map>
#include <memory>

#include "publications/publication.hpp"

namespace packmule {

/// One subscription's hold on a table.
struct Claim {
  Criteria criteria;
  std::string value;
};

/// What a child gets of one table, under all its subscriptions together.
struct Share {
  const Table* table = nullptr;
  std::vector<ColumnIndex> visible;
  std::vector<ColumnIndex> sent;  ///< The same, less the generated columns, which come last.
  Terms terms;
  Rules rules;
  std::vector<Claim> claims;

  /// Whether it covers every row.
  bool is_whole() const;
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

  const std::map<TableId, Table>& tables() const { return tables_; }
  const Table* find(TableId table) const;
  const Table* find(std::string_view name) const;
  /// Those of the first publication that has the table, else the parent's.
  Rules rules_of(const Table& table) const;
  /// Throws if the subscriptions disagree on a table.
  const Shares& shares(const std::vector<Subscription>& subscriptions);
  Filter& filter(const Table& table, const Criteria& criteria);

 private:
  void add_claims(const Subscription& subscription, Shares& shares) const;

  Database& database_;
  std::map<std::string, Publication> publications_;
  std::map<TableId, Table> tables_;
  std::map<std::string, TableId> ids_;
  std::map<std::vector<Subscription>, Shares> shares_;
  std::map<std::pair<TableId, Criteria>, std::unique_ptr<Filter>> filters_;
};

}  // namespace packmule
