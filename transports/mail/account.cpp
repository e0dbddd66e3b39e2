#include "transports/mail/account.hpp"

#include <algorithm>

#include "model/text.hpp"
#include "transports/carrier_url.hpp"

namespace packmule::remote {
namespace {

constexpr const char* example =
    "Give the site's site.toml a table like this one:\n"
    "  [mail]\n"
    "  address = \"hq@example.org\"\n"
    "  send = \"smtps://mail.example.org\"\n"
    "  receive = \"imaps://mail.example.org/INBOX\"";

Url server_url(std::string_view key, const std::string& text, const std::vector<std::string>& beginnings) {
  const auto subject = fmt::format("{} under [mail] in site.toml", key);
  if (std::ranges::none_of(beginnings, [&](auto& one) { return lower_case(text).starts_with(one); })) {
    throw Error(Remedy::person, fmt::format("{} must start with {}", subject, join(beginnings, " or ")),
                example);
  }
  try {
    return Url(text);
  } catch (const Error& error) {
    throw Error(Remedy::person, error.what(), error.advice()).about(subject);
  }
}

}  // namespace

MailAccount MailAccount::from(const CarrierSettings& settings) {
  if (!settings.mail) throw Error(Remedy::person, "site.toml has no [mail] table", example);
  const auto& [address, send, receive] = *settings.mail;
  if (!is_mail_address(address)) {
    throw Error(Remedy::person, "address under [mail] in site.toml is not one plain address", example);
  }
  auto sending = server_url("send", send, {"smtp://", "smtps://"});
  auto receiving = server_url("receive", receive, {"imap://", "imaps://", "pop3://", "pop3s://"});
  return {address, std::move(sending), std::move(receiving), settings};
}

}  // namespace packmule::remote
