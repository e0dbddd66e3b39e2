#pragma once

#include <memory>
#include <vector>

#include "transports/carrier_settings.hpp"
#include "transports/carrier_url.hpp"
#include "transports/transport.hpp"

namespace packmule {

/// A site that is reached by mail.
struct Correspondent {
  SiteName site;
  CarrierUrl url;

  static auto fields(auto& self) { return std::tie(self.site, self.url); }
};

/// The transport for a folder, a file server or mail. It does no I/O, and shares nothing with other
/// transports but `memory`, which must outlive it. Throws `person` for mail settings that are missing or
/// wrong.
///
/// A site has one mailbox, so it makes one mail transport: with the URL of any of its mail links, and with
/// all of them as `correspondents`.
std::unique_ptr<Transport> make_transport(const CarrierUrl& url, const SiteName& site,
                                          const CarrierSettings& settings, CarrierMemory& memory,
                                          const std::vector<Correspondent>& correspondents = {});

}  // namespace packmule
