#include "links/upward.hpp"

namespace packmule {

Upward::Upward(Press& press, LinkId parent, const Mappings& provided)
    : parent_(parent), body_(press, Way::up) {
  for (const auto& [id, mapping] : provided) by_our_id_[mapping.table] = mapping;
}

void Upward::route(const NetRows& net) {
  const auto mapping = by_our_id_.find(net.table->id);
  if (mapping == by_our_id_.end()) return;
  if (table_ != net.table->id) body_.start(mapping->second, net.table->key_width);
  table_ = net.table->id;
  for (size_t row = 0; row < net.size(); ++row) {
    owed_to_parent(net.stretches(row), parent_,
                   net.table->purges ? std::optional(net.last_logged[row]) : std::nullopt, owed_);
    for (const Owed& owed : owed_) body_.add(owed, net.keys[row]);
  }
}

const StagedBody& Upward::finish() {
  body_.flush();
  return body_.body();
}

}  // namespace packmule
