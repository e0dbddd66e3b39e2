#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

namespace packmule {

enum class CarrierKind { folder, ftp, mail, zeromq };

/// Where a link's messages go: the value of `--via`. It never holds a password.
class CarrierUrl {
 public:
  CarrierUrl() = default;
  /// Throws `command_line` for what names no carrier. A relative path starts at the current folder.
  static CarrierUrl parse(std::string_view typed);

  /// An absolute path, or a URL with its scheme in lower case. Parsing it gives the same value again.
  const std::string& text() const { return text_; }
  /// `ftp` stands for FTP, FTPS and SFTP.
  CarrierKind kind() const;

  /// For `mail`: what follows "mailto:".
  std::string address() const;
  /// For `zeromq`. An IPv6 address keeps its brackets.
  std::string host() const;
  uint16_t port() const;

  bool operator==(const CarrierUrl&) const = default;
  static auto fields(auto& self) { return std::tie(self.text_); }

 private:
  explicit CarrierUrl(std::string text) : text_(std::move(text)) {}

  std::string text_;
};

/// Whether this is a bare NAME@DOMAIN, safe in an SMTP command and in a mail header.
bool is_mail_address(std::string_view text);

}  // namespace packmule
