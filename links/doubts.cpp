#include "links/doubts.hpp"

#include "delivery/link.hpp"
#include "links/records.hpp"

namespace packmule {
namespace {

constexpr std::string_view links_record = "doubted links";
constexpr std::string_view rows_record = "doubted rows";

}  // namespace

std::vector<LinkId> doubted_links(Ledger& ledger) {
  return read_record<std::vector<LinkId>>(ledger, links_record);
}

std::vector<Doubt> doubted_rows(Ledger& ledger, LinkId link) {
  const auto links = doubted_links(ledger);
  if (!std::ranges::contains(links, link)) return {};
  return read_record<std::vector<Doubt>>(ledger, rows_record);
}

void update_doubts(Transaction& transaction, const StoreReader& store, LinkId link,
                   std::vector<Doubt> brought_back, bool shows_another) {
  const auto earlier = doubted_links(transaction);
  if (earlier.empty() && brought_back.empty()) return;
  const auto is_doubted = [&](LinkId each) { return std::ranges::contains(earlier, each); };
  const bool doubts_all = !brought_back.empty() && (shows_another || !is_doubted(link));
  std::vector<LinkId> links;
  for (const Link& other : Links::all(store)) {
    if (other.leads_to_child() && other.id != link && (doubts_all || is_doubted(other.id)))
      links.push_back(other.id);
  }
  transaction.put_record(links_record, to_bytes(links));
  if (links.empty()) return transaction.put_record(rows_record, to_bytes(std::vector<Doubt>()));
  if (brought_back.empty()) return;
  std::ranges::copy(read_record<std::vector<Doubt>>(transaction, rows_record),
                    std::back_inserter(brought_back));
  std::ranges::sort(brought_back, {}, &Doubt::row);
  transaction.put_record(rows_record, to_bytes(brought_back));
}

}  // namespace packmule
