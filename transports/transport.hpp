#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/bytes.hpp"
#include "model/site_name.hpp"

namespace packmule {

/// Something that waits at the carrier for this site, and may be a message.
struct Parcel {
  std::string id;     ///< Means something to the transport alone.
  std::string label;  ///< How to point it out to a person. Never holds a password.
};

/// Our code for one kind of carrier, on behalf of one site. It moves opaque bytes and promises little: a mail
/// server can accept a message and then lose it. Making one does no I/O.
///
/// Every call throws `Error`: `try_later` if the carrier is out of reach, `person` if it refuses us.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Returning means the carrier took the bytes. They may still be lost, repeated, reordered or damaged.
  /// `name` is a file name, safe on any medium, of the form SENDER-REST.mule. The recipient reads nothing
  /// from it, and no two sites that write to one recipient use the same SENDER.
  virtual void send(const SiteName& to, std::string_view name, Bytes message) = 0;

  /// False if a message for this site should stay in the queue for now: it is not on the line, or is behind.
  virtual bool has_room(const SiteName& /*to*/) { return true; }

  /// What waits for this site, oldest first as far as the carrier can tell. A parcel waits, and is listed
  /// again, until it is discarded or put aside.
  virtual std::vector<Parcel> list() = 0;

  /// The parcel's bytes, or nothing if it is gone or proves to be none of our business. Throws `put_aside`
  /// for one that is larger than `limit`, without taking it all in.
  virtual std::optional<std::string> fetch(const Parcel& parcel, size_t limit) = 0;

  /// Removes a parcel whose contents are safely stored. If that does not last, the parcel is merely a repeat.
  virtual void discard(const Parcel& parcel) = 0;

  /// Keeps the parcel at the carrier, but never lists it again. Returns words for where it is now.
  virtual std::string put_aside(const Parcel& parcel) = 0;

  /// For a parcel that is not ours. Where sites may share a box, keeps it untouched for its owner, never
  /// lists it again, and returns true.
  virtual bool leave(const Parcel& /*parcel*/) { return false; }

  /// The largest message that stays within `limit` bytes as the carrier counts them.
  virtual size_t capacity(size_t limit) const { return limit; }

  /// Ends a run of calls: completes whatever the transport has put off. It may be used again afterwards.
  virtual void flush() {}

  /// Tries out the carrier in both directions, and leaves nothing behind.
  virtual void check() = 0;
};

}  // namespace packmule
