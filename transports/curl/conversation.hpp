#pragma once

#include <string>

#include "transports/curl/session.hpp"

namespace packmule::remote {

/// Lines to and from a mail server, on a connection that libcurl has opened, secured and logged in to.
///
/// libcurl's own commands do not suit a mailbox that is shared. Its IMAP fetch marks a mail as read, it
/// garbles long replies, and it reconnects unseen, after which a POP3 number may name somebody else's mail.
///
/// After any exception the conversation is out of step, and must be dropped.
class Conversation {
 public:
  Conversation(const Url& url, const CarrierSettings& settings);

  const Url& url() const { return session_.url(); }
  void say(std::string_view line);
  /// The next line without its ending, valid until the next call.
  std::string_view line(size_t limit = longest_line);
  std::string bytes(size_t size);

  /// The error for a reply that passes its bounds or breaks the protocol.
  Error nonsense() const;

  /// Enough for the numbers of millions of mails.
  static constexpr size_t longest_line = size_t{32} << 20;

 private:
  void read_more();

  Session session_;
  std::string buffer_;
  size_t start_ = 0;  // What is unread lies between these two.
  size_t end_ = 0;
};

}  // namespace packmule::remote
