#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace packmule::remote {

/// A URL as libcurl reads it, with no password and no query but `?tls=off`.
class Url {
 public:
  /// Throws `command_line`. The error never repeats the text, in which a password may be mistyped.
  explicit Url(std::string_view text);

  const std::string& text() const { return text_; }
  const std::string& scheme() const { return scheme_; }
  const std::string& user() const { return user_; }
  const std::string& host() const { return host_; }
  /// Zero if the URL names none.
  uint16_t port() const { return port_; }
  /// Decoded. It starts with a slash.
  const std::string& path() const { return path_; }
  bool tls_is_off() const { return tls_is_off_; }

  /// SCHEME://USER@HOST:PORT
  const std::string& server() const { return server_; }
  /// Whether TLS starts with the first byte, and not by a command.
  bool starts_with_tls() const { return scheme_.ends_with('s'); }
  bool is_loopback() const;

 private:
  std::string text_;
  std::string scheme_;
  std::string user_;
  std::string host_;
  uint16_t port_ = 0;
  std::string path_;
  bool tls_is_off_ = false;
  std::string server_;
};

/// Percent-encodes each step of a path.
std::string encode_path(std::string_view path);

bool is_control_character(char letter);
/// Throws `command_line`: a line break would start another command at the server.
void refuse_control_characters(std::string_view text);

}  // namespace packmule::remote
