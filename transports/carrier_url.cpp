#include "transports/carrier_url.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "model/error.hpp"
#include "model/text.hpp"
#include "transports/curl/url.hpp"

namespace packmule {
namespace fs = std::filesystem;
using remote::Url;
namespace {

constexpr std::string_view mailto = "mailto:";
constexpr size_t longest_address = 254;
constexpr const char* choices =
    "Give a folder, or a URL that starts with ftp://, ftps://, sftp://, mailto: or zmq://.";

bool is_made_of(std::string_view text, std::string_view signs) {
  const auto allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) || signs.contains(c);
  };
  return !text.empty() && std::ranges::all_of(text, allowed);
}

std::string scheme_of(std::string_view text) {
  const size_t colon = text.find(':');
  const auto word = text.substr(0, colon);
  return colon != std::string_view::npos && is_made_of(word, "+-.") ? lower_case(word) : "";
}

bool is_file_server(std::string_view scheme) {
  return scheme == "ftp" || scheme == "ftps" || scheme == "sftp";
}

std::string folder_text(const fs::path& path) {
  // ".." stays, because only the file system knows where it leads after a symbolic link.
  fs::path tidy;
  for (const auto& step : fs::absolute(path)) {
    if (!step.empty() && step != ".") tidy /= step;
  }
  return tidy;
}

std::string mail_text(std::string_view address) {
  if (!is_mail_address(address)) {
    throw Error(Remedy::command_line, "mailto: is not followed by one plain address",
                "Write it like mailto:north@example.org. The mail servers are named in site.toml.");
  }
  return fmt::format("{}{}", mailto, address);
}

std::string zeromq_text(std::string_view typed) {
  const Url url(typed);
  if (url.port() == 0 || url.path() != "/" || !url.user().empty() || url.tls_is_off()) {
    throw Error(Remedy::command_line, "a ZeroMQ URL needs a host and a port, and takes nothing else",
                "Write it like zmq://hq.example.org:7440.");
  }
  return fmt::format("zmq://{}:{}", url.host(), url.port());
}

}  // namespace

CarrierUrl CarrierUrl::parse(std::string_view typed) {
  if (typed.empty()) throw Error(Remedy::command_line, "the carrier is empty", choices);
  remote::refuse_control_characters(typed);
  const auto scheme = scheme_of(typed);
  if (scheme == "file") return CarrierUrl(folder_text(Url(typed).path()));
  if (scheme == "mailto") return CarrierUrl(mail_text(typed.substr(mailto.size())));
  if (scheme == "zmq") return CarrierUrl(zeromq_text(typed));
  if (is_file_server(scheme)) return CarrierUrl(Url(typed).text());
  if (!scheme.empty() && typed.substr(scheme.size()).starts_with("://")) {
    throw Error(Remedy::command_line, fmt::format("{}:// is not a carrier", scheme), choices);
  }
  return CarrierUrl(folder_text(typed));
}

CarrierKind CarrierUrl::kind() const {
  const auto scheme = scheme_of(text_);
  if (scheme == "mailto") return CarrierKind::mail;
  if (scheme == "zmq") return CarrierKind::zeromq;
  return is_file_server(scheme) ? CarrierKind::ftp : CarrierKind::folder;
}

std::string CarrierUrl::address() const {
  ensure(kind() == CarrierKind::mail, "only a mailto: URL has an address");
  return text_.substr(mailto.size());
}

std::string CarrierUrl::host() const { return Url(text_).host(); }

uint16_t CarrierUrl::port() const { return Url(text_).port(); }

bool is_mail_address(std::string_view text) {
  const size_t at = text.find('@');
  return at != std::string_view::npos && text.size() <= longest_address &&
         is_made_of(text.substr(0, at), ".!#$&'*+-/=^_`{|}~") && is_made_of(text.substr(at + 1), ".-");
}

}  // namespace packmule
