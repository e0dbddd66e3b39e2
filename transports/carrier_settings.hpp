// What a transport takes from its site.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>

#include "model/bytes.hpp"
#include "model/world.hpp"

namespace packmule {

struct MailSettings {
  std::string address;  ///< This site's own.
  std::string send;     ///< smtp:// or smtps://
  std::string receive;  ///< imap://, imaps://, pop3:// or pop3s://
};

struct CarrierSettings {
  std::optional<MailSettings> mail;
  std::filesystem::path ca_file;      ///< If empty, the system's authorities.
  std::filesystem::path netrc;        ///< If empty, ~/.netrc.
  std::filesystem::path known_hosts;  ///< If empty, ~/.ssh/known_hosts.
  std::filesystem::path ssh_key;      ///< If empty, the first of ~/.ssh/id_ed25519, id_ecdsa and id_rsa.
  Duration timeout{30};               ///< For connecting, and for a transfer that stands still.
  /// Once it is true, a call in flight ends with `try_later` within a second.
  const std::atomic<bool>* stop = nullptr;
};

/// What a transport remembers between passes. Losing it costs only repeated downloads. It is called on the
/// thread that calls the transport.
class CarrierMemory {
 public:
  virtual ~CarrierMemory() = default;
  /// Empty if nothing was saved. Keys are short, fixed words.
  virtual std::string load(std::string_view key) = 0;
  virtual void save(std::string_view key, Bytes value) = 0;
};

}  // namespace packmule
