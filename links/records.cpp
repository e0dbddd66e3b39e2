#include "links/records.hpp"

namespace packmule {
namespace {

constexpr std::string_view provided_record = "provided tables";

std::string applied_record(LinkId link) { return fmt::format("applied on {:016x}", link.value); }

template <class T>
T read(Ledger& ledger, std::string_view name) {
  const auto bytes = ledger.record(name);
  return bytes ? from_bytes<T>(*bytes) : T{};
}

}  // namespace

BatchId applied_batch(View& view, LinkId link) { return read<BatchId>(view, applied_record(link)); }

void record_applied(Transaction& transaction, LinkId link, BatchId batch) {
  transaction.put_record(applied_record(link), to_bytes(batch));
}

Bindings provided_tables(Ledger& ledger) {
  Bindings tables;
  for (const Binding& binding : read<std::vector<Binding>>(ledger, provided_record))
    tables[binding.theirs.id] = binding;
  return tables;
}

void record_provided(Transaction& transaction, const Bindings& tables) {
  std::vector<Binding> list;
  for (const auto& [id, binding] : tables) list.push_back(binding);
  transaction.put_record(provided_record, to_bytes(list));
}

}  // namespace packmule
