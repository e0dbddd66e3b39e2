#pragma once

#include "messages/message.hpp"
#include "tests/simulator/mishaps/depot.hpp"

namespace packmule::test::mishaps {

/// Puts batches together again from the messages that are sent, lost ones too. Throws `Broken` if one shows a
/// child a row that was never its own.
class Wiretap {
 public:
  Wiretap(Fleet& fleet, const Depot& depot) : fleet_(fleet), depot_(depot) {}

  void hear(const std::string& to, Bytes message);
  /// What the batches held that went up whole over a sound carrier.
  const Writes& sent_up() const { return sent_up_; }

 private:
  struct Body {
    std::string bytes;
    std::vector<bool> is_heard;
  };

  void read(const std::string& to, Way way, const BatchHeader& header, Bytes body);

  Fleet& fleet_;
  const Depot& depot_;
  std::map<std::pair<std::string, std::string>, Body> bodies_;  // By recipient and header.
  Writes sent_up_;
};

}  // namespace packmule::test::mishaps
