#pragma once

#include "delivery/post.hpp"
#include "transports/transport.hpp"

namespace packmule {

/// For a parcel that may yet become whole, or be taken by the site that it is for. Leaves it where it is,
/// says so once, and puts it aside when it has not changed for an hour.
void let_linger(const Post& post, Transport& transport, const Parcel& parcel, Bytes bytes,
                const std::string& why);

void put_aside(const Post& post, Transport& transport, const Parcel& parcel, const std::string& why);

/// Forgets parcels that were last seen long ago.
void forget_lingerers(StoreWriter& store, Time now);

}  // namespace packmule
