#pragma once

#include <map>

#include "tests/support/server.hpp"

namespace packmule::test {

/// aiosmtpd in front of Dovecot. Each user has the address USER@example.test, and mail for busy@example.test
/// is put off with 450.
class MailServer : public Server {
 public:
  /// In the order of the relay's ports. Those without an s offer STARTTLS.
  enum Protocol { smtp, smtps, imap, imaps, pop3, pop3s };

  /// `options` are more lines for dovecot.conf.
  explicit MailServer(const std::vector<std::string>& users, std::string_view options = {});

  static std::string address(const std::string& user) { return user + "@example.test"; }
  std::string url(Protocol protocol, const std::string& user, const std::string& host = server_host) const;
  /// A site's [mail] table. It sends by smtps if it receives by imaps or pop3s.
  MailSettings account(const std::string& user, Protocol receive,
                       const std::string& host = server_host) const;

  /// Puts a mail in a mailbox behind the server's back. `flags` are a maildir's: S seen, F flagged, T
  /// deleted.
  void plant(const std::string& user, std::string_view mail, const std::string& flags = {});
  /// Each mail's text, with its flags.
  std::multimap<std::string, std::string> mails(const std::string& user) const;
  /// Removes the one mail in a mailbox behind the server's back, and returns it.
  std::string take_only_mail(const std::string& user);

 private:
  std::filesystem::path maildir(const std::string& user) const { return home_ / "mail" / user; }
  std::vector<std::filesystem::path> files_of(const std::string& user) const;

  int planted_ = 0;
};

}  // namespace packmule::test
