#include "transports/curl/url.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <algorithm>
#include <memory>
#include <new>

#include "model/error.hpp"
#include "model/text.hpp"

namespace packmule::remote {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

[[noreturn]] void refuse(const std::string& cause, const std::string& advice) {
  throw Error(Remedy::command_line, cause, advice);
}

/// Looks at the text and not at its parts: with a slash in the password, "user:12/34@host" is a good URL.
void refuse_password(std::string_view text) {
  const auto rest = text.substr(text.find(':') + 1);
  const size_t at = rest.rfind('@');
  if (at == std::string_view::npos || rest.starts_with("///") || rest.find(':') > at) return;
  refuse("the URL holds a password, which would end up in tickets and logs",
         "Take it out, and put \"machine HOST login USER password PASSWORD\" in ~/.netrc.\n"
         "If the @ belongs to the path, write it as %40.");
}

class Parts {
 public:
  explicit Parts(const std::string& text) : handle_(curl_url(), curl_url_cleanup) {
    if (!handle_) throw std::bad_alloc();
    require(curl_url_set(handle_.get(), CURLUPART_URL, text.c_str(),
                         CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE));
  }

  std::string get(CURLUPart part, unsigned flags = 0) const {
    char* found = nullptr;
    const CURLUcode code = curl_url_get(handle_.get(), part, &found, flags);
    const CurlText owned(found, curl_free);
    if (code == CURLUE_URLDECODE) require(code);
    return owned ? owned.get() : "";
  }

  void drop(CURLUPart part) { require(curl_url_set(handle_.get(), part, nullptr, 0)); }

 private:
  static void require(CURLUcode code) {
    if (code == CURLUE_OK) return;
    refuse(fmt::format("the URL cannot be read: {}", curl_url_strerror(code)),
           "Write it like SCHEME://USER@HOST:PORT/PATH, with %40 for an @ in USER, or like file:///PATH.");
  }

  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_;
};

bool asks_for_no_tls(const Parts& parts) {
  const auto query = parts.get(CURLUPART_QUERY);
  if ((!query.empty() && !same_name(query, "tls=off")) || !parts.get(CURLUPART_FRAGMENT).empty()) {
    refuse("only ?tls=off may follow the URL's path", "In a folder's name, write ? as %3F and # as %23.");
  }
  return !query.empty();
}

}  // namespace

Url::Url(std::string_view text) {
  refuse_control_characters(text);
  refuse_password(text);
  Parts parts{std::string(text)};
  scheme_ = lower_case(parts.get(CURLUPART_SCHEME));
  user_ = parts.get(CURLUPART_USER, CURLU_URLDECODE);
  host_ = parts.get(CURLUPART_HOST);
  port_ = static_cast<uint16_t>(std::stoul("0" + parts.get(CURLUPART_PORT)));
  path_ = parts.get(CURLUPART_PATH, CURLU_URLDECODE);
  tls_is_off_ = asks_for_no_tls(parts);
  refuse_control_characters(user_ + path_);
  if (tls_is_off_ && (starts_with_tls() || scheme_ == "sftp")) {
    refuse(fmt::format("{}:// is always encrypted, so it cannot take ?tls=off", scheme_),
           "Take ?tls=off out.");
  }
  if (scheme_ != "file" && text.substr(scheme_.size()).starts_with(":///")) {
    refuse("the URL names no host", fmt::format("Write it like {}://HOST/PATH.", scheme_));
  }
  text_ = parts.get(CURLUPART_URL);
  parts.drop(CURLUPART_QUERY);
  parts.drop(CURLUPART_PATH);
  server_ = parts.get(CURLUPART_URL);
  if (server_.ends_with('/')) server_.pop_back();
}

bool Url::is_loopback() const {
  // libcurl resolves "localhost" by itself, so no name server can send it elsewhere.
  if (same_name(host_, "localhost") || host_ == "[::1]") return true;
  in_addr address{};
  return ::inet_pton(AF_INET, host_.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}

std::string encode_path(std::string_view path) {
  const size_t slash = path.find('/');
  const std::string step(path.substr(0, slash));
  const CurlText encoded(curl_easy_escape(nullptr, step.c_str(), 0), curl_free);
  if (!encoded) throw std::bad_alloc();
  if (slash == std::string_view::npos) return encoded.get();
  return fmt::format("{}/{}", encoded.get(), encode_path(path.substr(slash + 1)));
}

bool is_control_character(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
}

void refuse_control_characters(std::string_view text) {
  if (std::ranges::any_of(text, is_control_character)) {
    refuse("the carrier holds a control character", "Type it again, with no tab or line break.");
  }
}

}  // namespace packmule::remote
