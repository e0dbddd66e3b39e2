#pragma once

#include <optional>

#include "messages/sealing.hpp"
#include "model/site_name.hpp"
#include "model/site_numbers.hpp"
#include "store/shelf.hpp"
#include "transports/carrier_url.hpp"

namespace packmule {

constexpr uint64_t smallest_size_limit = 1000;

/// What a batch that breaks a constraint does.
enum class OnError : uint8_t { hold, skip, last = skip };

struct LinkSettings {
  std::optional<CarrierUrl> via;  ///< With none, the link moves by `exchange` alone.
  uint64_t max_message_size = 8'000'000;
  Duration every{0};
  Duration expect = std::chrono::days(30);
  Duration keep = std::chrono::days(30);
  OnError on_error{};
  uint32_t group = 0;  ///< The most transactions in a batch, if there is a limit.

  static auto fields(auto& self) {
    return std::tie(self.via, self.max_message_size, self.every, self.expect, self.keep, self.on_error,
                    self.group);
  }
};

/// One end of a link: who is at the other, and how to reach it. Its progress is in its `Stream`.
struct Link {
  LinkId id;
  SiteName peer;
  Way way{};  ///< Of the messages that this end sends.
  LinkSettings settings;
  LinkKeys keys;
  Time ticket_expires;
  SiteNumbers numbers;  ///< The child's.
  Key listener{};       ///< The public key under which the parent takes calls.
  /// Whether the child knows that the parent has its key, and so no longer introduces itself.
  bool acquainted = false;
  bool allows_sql = false;  ///< At a child: the parent may run code here.

  bool leads_to_child() const { return way == Way::down; }
  static auto fields(auto& self) {
    return std::tie(self.id, self.peer, self.way, self.settings, self.keys, self.ticket_expires, self.numbers,
                    self.listener, self.acquainted, self.allows_sql);
  }
};

using Links = Shelf<ShelfName::links, Link>;

/// By name.
std::vector<Link> all_links(const StoreReader& store);
std::optional<Link> find_link(const StoreReader& store, std::string_view name);
/// Has every link ask for a receipt, which shows whether this site has gone back.
void probe_all(StoreWriter& store, LinkId but = {});

/// With all that is queued for it or has arrived on it.
void erase_link(StoreWriter& store, LinkId link);

}  // namespace packmule
