#pragma once

#include <future>
#include <vector>

#include "delivery/opening.hpp"
#include "delivery/post.hpp"
#include "transports/transport.hpp"

namespace packmule {

/// Stores authentic messages, many to a sync, and removes each from its carrier only once it is durable. A
/// large group is stored on another thread while the next is fetched.
class Intake {
 public:
  Intake(const Post& post, Transport& transport) : post_(post), transport_(transport) {}

  void add(const Parcel& parcel, Opened opened);
  /// Returns how many were added, once all are stored.
  size_t finish();

 private:
  struct Held {
    Parcel parcel;
    Opened opened;
    bool is_from_intruder = false;
  };
  using Group = std::vector<Held>;

  Group store(Group group) const;
  void release(const Group& stored);

  const Post& post_;
  Transport& transport_;
  Group held_;
  size_t held_bytes_ = 0;
  size_t count_ = 0;
  std::future<Group> storing_;
};

}  // namespace packmule
