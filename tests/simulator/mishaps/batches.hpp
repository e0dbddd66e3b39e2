#pragma once

#include "tests/simulator/mishaps/writes.hpp"

namespace packmule::test::mishaps {

std::set<RowKey> rows_in_batch(Bytes body);
Writes writes_in_batch(Bytes body);
void trace_batch(Bytes body);
/// What a site's queue has whole, and has yet to deliver or apply. At a child, also what it keeps for its
/// parent.
Writes queued_at(Member& at);

}  // namespace packmule::test::mishaps
