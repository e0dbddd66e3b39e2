#include "links/audiences.hpp"

namespace packmule {

Audience Audiences::open() {
  groups_.push_back({BodyWriter(press_, Way::down)});
  return static_cast<Audience>(groups_.size() - 1);
}

void Audiences::start(Audience audience, const Share& share) {
  memory_ -= std::min(memory_, body(audience).memory());
  body(audience).start(mapping_of(share), share.table->key_width, share.rules);
}

/// With many audiences, their unfinished chunks together must still fit in memory.
void Audiences::add(Audience audience, const Owed& owed, Row key) {
  constexpr size_t most_memory = 64U << 20;
  BodyWriter& writer = body(audience);
  memory_ -= std::min(memory_, writer.memory());
  writer.add(owed, key);
  memory_ += writer.memory();
  if (memory_ < most_memory) return;
  for (Group& group : groups_) group.body.flush();
  memory_ = 0;
}

void Audiences::cut() {
  for (Group& group : groups_) group.body.cut();
  memory_ = 0;
}

void Audiences::each_body(const std::function<void(LinkId, const StagedBody&)>& visit) const {
  for (const Group& group : groups_) {
    for (const LinkId link : group.links) {
      for (const StagedBody& staged : group.body.bodies()) visit(link, staged);
    }
  }
}

}  // namespace packmule
