#pragma once

#include "delivery/link.hpp"
#include "delivery/stream.hpp"

namespace packmule {

struct Outgoing {
  std::string name;
  std::string bytes;
  MessageNumber number;
  Span span;  ///< Empty for a bare receipt.
};

/// How the names of a link's messages start.
std::string sender_name(LinkId link);

/// Makes a link's next messages: numbered, sealed, and none larger than `capacity`.
class Cutter {
 public:
  Cutter(const StoreReader& store, const Link& link, const Stream& stream, size_t capacity, FineTime now,
         Random& random);

  /// As much from the start of the span as one message holds.
  Outgoing cut(Span span);
  Outgoing bare(Purpose purpose);
  /// For a second holder of the ticket. It tells nothing of the link.
  Outgoing refusal(const Key& intruder);

 private:
  Envelope next_envelope(Purpose purpose = {});
  Outgoing seal(const Sealer& sealer, const Envelope& envelope, const Message& message);

  const StoreReader& store_;
  const Link& link_;
  size_t capacity_;
  Random& random_;
  Sealer sealer_;
  MessageNumber last_number_;
  bool is_forgotten_;
  Message blank_;
};

}  // namespace packmule
