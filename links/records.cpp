#include "links/records.hpp"

namespace packmule {
namespace {

constexpr std::string_view provided_record = "provided tables";

std::string applied_record(LinkId link) { return fmt::format("applied on {:016x}", link.value); }

std::string verified_record(LinkId link) { return fmt::format("verified on {:016x}", link.value); }

std::string listed(const Bindings& tables) {
  std::vector<Binding> list;
  for (const auto& [id, binding] : tables) list.push_back(binding);
  return to_bytes(list);
}

}  // namespace

BatchId applied_batch(Ledger& ledger, LinkId link) {
  return read_record<BatchId>(ledger, applied_record(link));
}

void record_applied(Transaction& transaction, LinkId link, BatchId batch) {
  transaction.put_record(applied_record(link), to_bytes(batch));
}

Verification last_verification(Ledger& ledger, LinkId link) {
  return read_record<Verification>(ledger, verified_record(link));
}

void record_verification(Transaction& transaction, LinkId link, const Verification& verification) {
  transaction.put_record(verified_record(link), to_bytes(verification));
}

Bindings provided_tables(Ledger& ledger) {
  Bindings tables;
  for (const Binding& binding : read_record<std::vector<Binding>>(ledger, provided_record))
    tables[binding.theirs.id] = binding;
  return tables;
}

void record_provided(Transaction& transaction, const Bindings& tables) {
  transaction.put_record(provided_record, listed(tables));
}

void add_provided(Records& records, const Bindings& tables) {
  records.insert(records.end(), {std::string(provided_record), listed(tables)});
}

}  // namespace packmule
