#include "apply/offenders.hpp"

#include "model/packing.hpp"

namespace packmule {

void Offenders::add(const Table& table, Row row, Offence offence) {
  add(packed_key(table, row), std::move(offence));
}

const Offence* Offenders::find(const Table& table, Row row) const {
  if (rows_.empty()) return nullptr;
  const auto found = rows_.find(packed_key(table, row));
  return found == rows_.end() ? nullptr : &found->second;
}

}  // namespace packmule
