#pragma once

#include "links/body_writer.hpp"

namespace packmule {

/// The bodies of a scan for the children. Those that are owed the same changes form one audience, and share
/// them.
class Audiences {
 public:
  explicit Audiences(Press& press) : press_(press) {}

  Audience open();
  void join(Audience audience, LinkId link) { groups_[audience].links.push_back(link); }
  BodyWriter& body(Audience audience) { return groups_[audience].body; }

  void start(Audience audience, const Share& share);
  void add(Audience audience, const Owed& owed, Row key);
  /// Ends every body.
  void cut();
  void each_body(const std::function<void(LinkId, const StagedBody&)>& visit) const;

 private:
  struct Group {
    BodyWriter body;
    std::vector<LinkId> links;
  };

  Press& press_;
  std::vector<Group> groups_;
  size_t memory_ = 0;
};

}  // namespace packmule
