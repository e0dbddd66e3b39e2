#pragma once

#include "apply/inquest.hpp"
#include "links/body_reader.hpp"
#include "links/sent.hpp"
#include "links/workplace.hpp"
#include "messages/message.hpp"
#include "messages/survey.hpp"

namespace packmule {

/// A parent's reading of a child's findings: what it must know before it rules on any row.
class Hearing {
 public:
  /// `applied` is the child's last batch before these.
  Hearing(const Workplace& place, const StoreReader& store, Transaction& transaction, LinkId link,
          const BatchHeader& batch, BatchId applied, const Mappings& mappings, const TableOf& table_of);

  Inquest& inquest() { return inquest_; }
  /// What the child's rows are known to have seen of ours.
  BatchNumber base() const { return base_; }
  Token seed() const { return findings_.seed; }

  /// None for a batch that the database has already.
  std::optional<Warrant> warrant_for(const Replay& replay) const;

  /// Records the outcome.
  void close();

 private:
  void recall(const BatchHeader& batch, const Mappings& mappings, const TableOf& table_of);

  const StoreReader& store_;
  Transaction& transaction_;
  LinkId link_;
  BatchId applied_;
  Findings findings_;
  Inquest inquest_;
  BatchNumber base_;
  BatchNumber common_;  // The child's last batch that both databases stand on.
};

}  // namespace packmule
