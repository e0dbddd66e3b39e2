#pragma once

#include <functional>
#include <map>

#include "tests/simulator/dice.hpp"
#include "transports/transport.hpp"

namespace packmule::test {

/// The share of messages that each fault strikes.
struct Faults {
  double lose = 0;
  double repeat = 0;
  double delay = 0;  ///< At each look, so that others overtake it.
  double damage = 0;
};

/// A carrier in memory, for a whole fleet. It is one site's transport at a time.
class Carrier final : public Transport {
 public:
  explicit Carrier(Dice& dice) : dice_(dice) {}

  void serve(const std::string& site) { site_ = site; }
  bool is_empty() const;

  void send(const SiteName& to, std::string_view name, Bytes message) override;
  std::vector<Parcel> list() override;
  std::optional<std::string> fetch(const Parcel& parcel, size_t limit) override;
  void discard(const Parcel& parcel) override { boxes_[site_].erase(parcel.id); }
  std::string put_aside(const Parcel& parcel) override;
  void check() override {}

  Faults faults;
  /// How many more looks of its recipient a message waits for.
  int lag = 0;
  size_t sent = 0;
  /// Sees each message as it was sent.
  std::function<void(const std::string& to, Bytes message)> tap;

 private:
  struct Waiting {
    std::string bytes;
    int looks = 0;
  };

  Dice& dice_;
  std::string site_;
  std::map<std::string, std::map<std::string, Waiting>> boxes_;
  size_t stored_ = 0;
};

}  // namespace packmule::test
