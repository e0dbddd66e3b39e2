#pragma once

#include <map>

#include "delivery/link.hpp"

namespace packmule {

/// An authentic message.
struct Opened {
  Link link;
  Envelope envelope;
  std::string plain;  ///< A `Message`.
};

/// False if the message is sealed for, or by, a child whose key this end cannot know.
bool holds_key(const Link& link, const Envelope& envelope);

/// Opens messages of either direction, and remembers the keys that it has worked out.
class Opener {
 public:
  /// Throws `put_aside` unless the message is authentic.
  Opened open(const Link& link, const Envelope& envelope, Bytes message);

 private:
  std::map<std::pair<LinkId, std::optional<Key>>, Sealer> sealers_;
};

}  // namespace packmule
