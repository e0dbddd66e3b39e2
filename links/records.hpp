// What a site knows of its links that must commit together with the rows, and so lives in the database.
#pragma once

#include "databases/database.hpp"
#include "links/mapping.hpp"

namespace packmule {

/// One that is missing reads as an empty one.
template <class T>
T read_record(Ledger& ledger, std::string_view name) {
  const auto bytes = ledger.record(name);
  return bytes ? from_bytes<T>(*bytes) : T{};
}

/// The peer's last batch that has been applied. Committing this with the rows is what makes it exactly once.
BatchId applied_batch(Ledger& ledger, LinkId link);
void record_applied(Transaction& transaction, LinkId link, BatchId batch);

/// What the last comparison with a child found.
struct Verification {
  BatchNumber survey;
  uint64_t differing = 0;
  bool is_repaired = false;

  static auto fields(auto& self) { return std::tie(self.survey, self.differing, self.is_repaired); }
};

Verification last_verification(Ledger& ledger, LinkId link);
void record_verification(Transaction& transaction, LinkId link, const Verification& verification);

/// The tables that the parent has provided.
Bindings provided_tables(Ledger& ledger);
void record_provided(Transaction& transaction, const Bindings& tables);
/// The same, for a scan to commit.
void add_provided(Records& records, const Bindings& tables);

}  // namespace packmule
