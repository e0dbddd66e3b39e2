#pragma once

#include <map>

#include "delivery/link.hpp"
#include "transports/zeromq/call.hpp"

namespace packmule {

/// How a child calls its parent: by its ticket until it knows that the parent has its own key.
Dialling dialling_for(const Link& link, bool stays);

/// Lets in this site's children, and nobody else.
class ChildrenOnly final : public Doorkeeper {
 public:
  explicit ChildrenOnly(const Store& store) : store_(store) {}
  std::optional<SiteName> who_has(const CallKey& key) override;

 private:
  void read_links();

  const Store& store_;
  std::optional<uint64_t> store_version_;
  std::map<CallKey, SiteName> children_;
  std::map<Key, CallKey> derived_;  // They cost a multiplication each.
};

}  // namespace packmule
