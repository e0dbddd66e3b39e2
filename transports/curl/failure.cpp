#include "transports/curl/failure.hpp"

#include <algorithm>
#include <charconv>

#include "model/text.hpp"

namespace packmule::remote {
namespace {

constexpr size_t longest_quotation = 200;
constexpr const char* wait_and_retry = "Nothing is lost: messages wait, and the next pass tries again.";

std::string to_mend(std::string_view step) {
  return fmt::format("Nothing is lost: messages wait.\n{}", step);
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  const auto folded = lower_case(text);
  return std::ranges::any_of(words, [&](auto word) { return folded.contains(word); });
}

// Dovecot 2.4 gives a POP3 client that last cause in words alone.
bool will_pass(std::string_view reply) {
  return number_of_reply(reply) / 100 == 4 ||
         mentions(reply, {"[unavailable]", "[inuse]", "[limit]", "[in-use]", "[sys/temp]", "[login-delay]",
                          "maximum number of connections"});
}

std::string netrc_step(const Url& url, const CarrierSettings& settings) {
  return fmt::format("Check the line \"machine {} login {} password ...\" in {}.", url.host(),
                     url.user().empty() ? "USER" : url.user(),
                     settings.netrc.empty() ? "~/.netrc" : settings.netrc.string());
}

// The reply is not quoted, because some servers repeat the command that they refuse.
Error refused_login(const Failure& failure, const Url& url, const CarrierSettings& settings) {
  if (will_pass(failure.reply)) {
    return {Remedy::try_later, fmt::format("{} takes no login just now", url.server()), wait_and_retry};
  }
  if (url.scheme() != "sftp") {
    return {Remedy::person,
            fmt::format("{} refused the login: the user or the password is wrong", url.server()),
            to_mend(netrc_step(url, settings))};
  }
  return {Remedy::person, fmt::format("{} refused the login: it took neither key nor password", url.server()),
          to_mend(fmt::format("Have the server accept {}, or set ssh_key under [carriers] in site.toml.\n{}",
                              settings.ssh_key.string(), netrc_step(url, settings)))};
}

Error unknown_server(const Failure& failure, const Url& url, const CarrierSettings& settings) {
  if (url.scheme() == "sftp") {
    return {
        Remedy::person, fmt::format("the host key of {} is unknown or has changed", url.server()),
        to_mend(fmt::format("Ask the server's owner for its fingerprint. If it matches, add the output of "
                            "\"ssh-keyscan -p {} {}\" to {}.",
                            url.port() == 0 ? 22 : url.port(), url.host(), settings.known_hosts.string()))};
  }
  return {Remedy::person,
          fmt::format("the certificate of {} is not trusted: {}", url.server(), printable(failure.detail)),
          to_mend("Check this machine's clock. If a private authority signed it, set ca_file under "
                  "[carriers] in site.toml.")};
}

Error no_tls(const Failure& failure, const Url& url) {
  if (will_pass(failure.reply)) return refusal(url, "start TLS", failure.reply);
  return {Remedy::person, fmt::format("{} offers no TLS, so no password was sent", url.server()),
          to_mend("Turn on TLS at the server. To send the password in the clear, end the URL in ?tls=off.")};
}

Error gave_up(const Url& url, const CarrierSettings& settings) {
  if (settings.stop != nullptr && *settings.stop) {
    return {Remedy::try_later, fmt::format("the transfer with {} was stopped", url.server()), wait_and_retry};
  }
  const auto waited = counted(static_cast<uint64_t>(settings.timeout.count()), "second");
  return {Remedy::try_later, fmt::format("{} timed out: no answer for {}", url.server(), waited),
          wait_and_retry};
}

Error other_failure(const Failure& failure, const Url& url) {
  if (number_of_reply(failure.reply) >= 400) return refusal(url, "go on", failure.reply);
  const auto cause = fmt::format("the transfer with {} failed: {}", url.server(), printable(failure.detail));
  if (failure.code == CURLE_REMOTE_ACCESS_DENIED || mentions(failure.detail, {"permission denied"})) {
    return {Remedy::person, cause, to_mend("Check what this account may do at the server, then run again.")};
  }
  return {Remedy::try_later, cause, wait_and_retry};
}

}  // namespace

Error explain(const Failure& failure, const Url& url, const CarrierSettings& settings) {
  const auto detail = printable(failure.detail);
  switch (failure.code) {
    case CURLE_LOGIN_DENIED: return refused_login(failure, url, settings);
    case CURLE_PEER_FAILED_VERIFICATION: return unknown_server(failure, url, settings);
    case CURLE_USE_SSL_FAILED: return no_tls(failure, url);
    case CURLE_ABORTED_BY_CALLBACK: return gave_up(url, settings);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
      return {Remedy::try_later, fmt::format("cannot reach {}: {}", url.server(), detail), wait_and_retry};
    case CURLE_SSL_CACERT_BADFILE:
      return {Remedy::person, fmt::format("cannot read the certificates in {}", settings.ca_file.string()),
              to_mend("Set ca_file under [carriers] in site.toml to a PEM file.")};
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_NOT_BUILT_IN:
    case CURLE_UNKNOWN_OPTION:
      return {Remedy::person, fmt::format("this system's libcurl cannot serve {}://", url.scheme()),
              to_mend("Install a libcurl that can, or choose another carrier.")};
    default: return other_failure(failure, url);
  }
}

Error refusal(const Url& url, std::string_view action, std::string_view reply) {
  const int number = number_of_reply(reply);
  const auto cause = fmt::format("{} refused to {}: {}", url.server(), action, printable(reply));
  if (will_pass(reply)) return {Remedy::try_later, cause, wait_and_retry};
  if (number == 552) {
    return {Remedy::person, cause, to_mend("Make room there, or lower the link's --max-message-size.")};
  }
  return {
      Remedy::person, cause,
      to_mend(fmt::format("Check the URL, the entry for {} in the netrc file, and what that account may do.",
                          url.host()))};
}

std::string printable(std::string_view words) {
  std::string safe(words.substr(0, std::min(words.find_first_of("\r\n"), longest_quotation)));
  std::ranges::replace_if(safe, is_control_character, '?');
  return safe;
}

int number_of_reply(std::string_view reply) {
  int number = 0;
  std::from_chars(reply.data(), reply.data() + std::min<size_t>(reply.size(), 3), number);
  return number;
}

}  // namespace packmule::remote
