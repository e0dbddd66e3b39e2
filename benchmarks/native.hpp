// PostgreSQL's own logical replication, as the peer.
#pragma once

#include "benchmarks/backlogs.hpp"

namespace packmule::bench {

/// Seconds, in the faster of the text and the binary format.
struct NativeTimes {
  double syncing_each;  ///< With `synchronous_commit = on`, as packmule has it.
  double syncing_once;  ///< With it off, which is a subscription's default, and one sync at the end.
};

/// Writes the backlog in a copy of `original`, and has subscriptions drain it into copies of `restored`,
/// which holds the same at the target server.
NativeTimes time_native(const Servers& servers, const ServerDatabase& original,
                        const ServerDatabase& restored, const Backlog& backlog);

}  // namespace packmule::bench
