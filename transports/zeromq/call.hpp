// A child calls its parent, and both directions use that call. It runs under CURVE, and the parent asks its
// `Doorkeeper` about the caller's key before a single frame gets through.
//
// ZeroMQ drops frames silently when a queue is full, and a send that succeeds means nothing. So each end
// counts what the other has taken, and sends only so far ahead. What a dropped call loses, receipts find.
#pragma once

#include <array>
#include <chrono>
#include <memory>

#include "transports/carrier_settings.hpp"
#include "transports/carrier_url.hpp"
#include "transports/transport.hpp"

namespace packmule {

using CallKey = std::array<uint8_t, 32>;

class Doorkeeper {
 public:
  virtual ~Doorkeeper() = default;
  /// The child that has this public key, if any has. Asked for every frame, since a key may stop working.
  virtual std::optional<SiteName> who_has(const CallKey& key) = 0;
};

/// A transport that is told when something arrives.
class Line : public Transport {
 public:
  /// Returns when the peer has said something, `wake` is readable, or the time is up.
  virtual void wait(std::chrono::milliseconds longest, int wake) = 0;
};

/// The child's end. After any error it is of no more use: make a new one.
class Caller : public Line {
 public:
  /// Lets the parent send what it has, and waits for some of that. True if there is more: store what has
  /// come, since the line may not last, and ask again.
  virtual bool ask() = 0;
};

struct Dialling {
  CallKey parent;      ///< Public.
  CallKey public_key;  ///< Ours.
  CallKey secret_key;
  bool stays = false;  ///< It stays on the line, so the parent need not wait to be asked.
};

std::unique_ptr<Caller> make_caller(const CarrierUrl& url, const Dialling& dialling,
                                    const CarrierSettings& settings);

/// The parent's end, for all its callers. Nothing of it ever waits for one of them.
class Listener : public Line {
 public:
  struct Party {
    SiteName name;
    bool is_new;  ///< It has not been listed before on this call.
  };
  /// Those that can be sent to.
  virtual std::vector<Party> parties() = 0;
  /// Tells those that asked that they have been sent all that can go for now.
  virtual void answer() = 0;
};

/// Starts listening at once. Throws if it cannot.
std::unique_ptr<Listener> make_listener(const CarrierUrl& url, const CallKey& secret_key,
                                        Doorkeeper& doorkeeper, const CarrierSettings& settings);

}  // namespace packmule
