#include "publications/tested_rows.hpp"

#include "model/packing.hpp"

namespace packmule {

Bytes TestedRows::key_of(const Table& table, Row row) {
  key_.clear();
  ByteWriter out(key_);
  pack_key(table.id, table.key(row), out);
  return key_;
}

void TestedRows::add(const Table& table, Row row, const std::vector<Stake>& stakes) {
  constexpr size_t budget = 8U << 20;
  value_.clear();
  ByteWriter out(value_);
  for (const Stake stake : stakes) out.fixed(stake.value);
  tables_.try_emplace(table.id, spill_folder_, budget).first->second.add(key_of(table, row), value_);
}

bool TestedRows::find(const Table& table, Row row, std::vector<Stake>& stakes) {
  const auto rows = tables_.find(table.id);
  if (rows == tables_.end() || table.id >= first_open_) return false;
  bool is_known = false;
  stakes.clear();
  rows->second.find(key_of(table, row), [&](Bytes, Bytes value) {
    is_known = true;
    for (ByteReader in(value); !in.rest().empty();) stakes.push_back({in.fixed()});
  });
  return is_known;
}

}  // namespace packmule
