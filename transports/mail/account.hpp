#pragma once

#include "transports/carrier_settings.hpp"
#include "transports/curl/url.hpp"

namespace packmule::remote {

/// A site's mail settings, found to be sound.
struct MailAccount {
  /// Throws `person` for settings that are missing or wrong.
  static MailAccount from(const CarrierSettings& settings);

  std::string address;
  Url send;
  Url receive;
  CarrierSettings settings;
};

}  // namespace packmule::remote
