#pragma once

#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "transports/mail/account.hpp"

namespace packmule::remote {

/// One visit to a mailbox. An id names the same mail on every visit. Looking and reading change no flag.
/// After any exception the visit must be dropped.
class Mailbox {
 public:
  enum class Extent {
    whole,
    start,  ///< The first tens of kilobytes.
  };

  virtual ~Mailbox() = default;

  /// The mails that were there when the visit began, oldest first.
  virtual const std::vector<std::string>& ids() const = 0;
  /// As the server reckons it. Like `read`, it gives nothing for a mail that is gone.
  virtual std::optional<size_t> size_of(const std::string& id) = 0;
  /// Throws if the server sends more than `limit`.
  virtual std::optional<std::string> read(const std::string& id, Extent extent, size_t limit) = 0;
  /// Removes these mails and no other, and ends the visit. False if that has to wait for a later one.
  virtual bool remove_and_close(const std::vector<std::string>& ids) = 0;
};

std::unique_ptr<Mailbox> open_imap(const MailAccount& account);
std::unique_ptr<Mailbox> open_pop3(const MailAccount& account);

/// The number that a piece of a server's reply starts with.
inline std::optional<size_t> leading_number(std::string_view text) {
  size_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

}  // namespace packmule::remote
