#include "transports/mail/ledger.hpp"

namespace packmule::remote {
namespace {

constexpr std::string_view key = "mail";

}  // namespace

Ledger Ledger::load(CarrierMemory& memory, const std::string& mailbox) {
  const auto saved = memory.load(key);
  ByteReader reader(saved);
  Ledger ledger{mailbox};
  try {
    if (saved.empty() || reader.take<Bytes>() != mailbox) return ledger;
    for (auto left = reader.varint(); left > 0; --left) ledger.passed_over.insert(reader.take<std::string>());
    for (auto left = reader.varint(); left > 0; --left) reader.get(ledger.spent[reader.take<std::string>()]);
    return ledger;
  } catch (const Error&) {
    return {mailbox};
  }
}

void Ledger::save(CarrierMemory& memory) const {
  std::string bytes;
  ByteWriter writer(bytes);
  writer.put(mailbox);
  writer.varint(passed_over.size());
  for (const auto& id : passed_over) writer.put(id);
  writer.varint(spent.size());
  for (const auto& [id, size] : spent) {
    writer.put(id);
    writer.varint(size);
  }
  memory.save(key, bytes);
}

bool Ledger::forget_all_but(const std::vector<std::string>& ids) {
  const std::set<std::string_view> present(ids.begin(), ids.end());
  const size_t forgotten =
      std::erase_if(passed_over, [&](const auto& id) { return !present.contains(id); }) +
      std::erase_if(spent, [&](const auto& mail) { return !present.contains(mail.first); });
  return forgotten > 0;
}

}  // namespace packmule::remote
