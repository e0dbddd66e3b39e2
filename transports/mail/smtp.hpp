#pragma once

#include <string>
#include <vector>

#include "transports/curl/session.hpp"
#include "transports/mail/account.hpp"

namespace packmule::remote {

/// Sends each message as the one attachment of a mail, all on one connection.
class Smtp {
 public:
  explicit Smtp(const MailAccount& account);

  void send(const std::string& to, const std::string& name, Bytes message);
  /// Asks whether the server would take mail for these addresses, and sends none.
  void check(const std::vector<std::string>& addresses) const;

  /// The largest message whose mail, headers and all, stays within `limit`.
  static size_t capacity(size_t limit);

 private:
  std::vector<std::string> headers(const std::string& to, const std::string& name) const;

  const MailAccount& account_;
  Session session_;
};

}  // namespace packmule::remote
