#include "transports/mail/mail.hpp"

#include <algorithm>
#include <utility>

#include "transports/curl/failure.hpp"
#include "transports/mail/mime.hpp"

namespace packmule::remote {
namespace {

constexpr size_t most_unsaved_bytes = size_t{4} << 20;

/// Generous, because a gateway may shorten the lines and add a banner with pictures.
size_t largest_mail_for(size_t message) {
  return 2 * std::min(message, size_t{1} << 29) + size_t{256} * 1024;
}

}  // namespace

MailTransport::MailTransport(MailAccount account, std::vector<Correspondent> correspondents,
                             CarrierMemory& memory)
    : account_(std::move(account)),
      correspondents_(std::move(correspondents)),
      memory_(memory),
      smtp_(account_) {}

std::unique_ptr<Mailbox> MailTransport::open_mailbox() const {
  return account_.receive.scheme().starts_with("imap") ? open_imap(account_) : open_pop3(account_);
}

template <class Step>
auto MailTransport::visiting(const Step& step) {
  try {
    if (!mailbox_) mailbox_ = open_mailbox();
    cut_off_ = false;
    return step(*mailbox_);
  } catch (...) {
    mailbox_.reset();
    cut_off_ = true;
    save_ledger();
    throw;
  }
}

void MailTransport::send(const SiteName& to, std::string_view name, Bytes message) {
  const auto found = std::ranges::find(correspondents_, to, &Correspondent::site);
  ensure(found != correspondents_.end(), "mail goes only to a correspondent");
  // A URL from a ticket has not been through `parse` at this site.
  smtp_.send(CarrierUrl::parse(found->url.text()).address(), std::string(name), message);
}

std::vector<Parcel> MailTransport::list() {
  if (mailbox_) end_visit();  // A visit does not see the mail that came after it began.
  sizes_.clear();
  const auto ids = visiting([](Mailbox& mailbox) { return mailbox.ids(); });
  if (ledger().forget_all_but(ids)) ledger_changed_ = true;
  std::vector<Parcel> parcels;
  for (const auto& id : ids) {
    if (!ledger().knows(id))
      parcels.push_back({id, fmt::format("mail {} in {}", printable(id), account_.receive.text())});
  }
  return parcels;
}

std::optional<std::string> MailTransport::fetch(const Parcel& parcel, size_t limit) {
  const auto size = visiting([&](Mailbox& mailbox) { return mailbox.size_of(parcel.id); });
  if (!size || ledger().spent.contains(parcel.id)) return std::nullopt;
  sizes_[parcel.id] = *size;
  // The start of a mail that is too large still shows whether anybody needs to hear of it.
  const bool too_large = *size > largest_mail_for(limit);
  const auto mail = visiting([&](Mailbox& mailbox) {
    const auto extent = too_large ? Mailbox::Extent::start : Mailbox::Extent::whole;
    return mailbox.read(parcel.id, extent, 2 * largest_mail_for(limit));  // Some servers only estimate sizes.
  });
  if (!mail) return std::nullopt;
  auto message = attached_message(*mail, account_.address);
  if (!message) leave(parcel);
  if (message && (too_large || message->size() > limit)) {
    throw Error(Remedy::put_aside, fmt::format("it is larger than the limit of {} bytes", limit));
  }
  return message;
}

void MailTransport::discard(const Parcel& parcel) {
  const auto fetched = sizes_.find(parcel.id);
  const auto size = fetched != sizes_.end()
                        ? fetched->second
                        : visiting([&](Mailbox& mailbox) { return mailbox.size_of(parcel.id); });
  if (!size) return;
  ledger().spent[parcel.id] = *size;
  note_change(parcel);
}

std::string MailTransport::put_aside(const Parcel& parcel) {
  leave(parcel);
  return parcel.label;
}

bool MailTransport::leave(const Parcel& parcel) {
  ledger().passed_over.insert(parcel.id);
  note_change(parcel);
  return true;
}

void MailTransport::flush() {
  // After a cut, removing can wait for the next pass. Calling again now could cost a second time-out.
  if (mailbox_ || (!cut_off_ && ledger_ && !ledger_->spent.empty())) end_visit();
  save_ledger();
}

void MailTransport::end_visit() {
  const bool removed = visiting([&](Mailbox& mailbox) {
    std::vector<std::string> ids;
    for (const auto& [id, size] : ledger().spent) {
      // Should the id have passed to another mail, say under a new login, the size gives it away.
      if (mailbox.size_of(id) == size) ids.push_back(id);
    }
    return mailbox.remove_and_close(ids);
  });
  mailbox_.reset();
  if (removed && !std::exchange(ledger().spent, {}).empty()) ledger_changed_ = true;
}

void MailTransport::check() {
  std::vector<std::string> addresses;
  addresses.reserve(correspondents_.size());
  for (const auto& other : correspondents_)
    addresses.push_back(CarrierUrl::parse(other.url.text()).address());
  smtp_.check(addresses);
  if (!mailbox_) open_mailbox()->remove_and_close({});
}

Ledger& MailTransport::ledger() {
  if (!ledger_)
    ledger_ = Ledger::load(memory_, fmt::format("{} {}", account_.address, account_.receive.text()));
  return *ledger_;
}

void MailTransport::note_change(const Parcel& parcel) {
  ledger_changed_ = true;
  if (const auto fetched = sizes_.find(parcel.id); fetched != sizes_.end()) unsaved_bytes_ += fetched->second;
  if (unsaved_bytes_ > most_unsaved_bytes) save_ledger();
}

void MailTransport::save_ledger() {
  if (ledger_changed_) ledger().save(memory_);
  ledger_changed_ = false;
  unsaved_bytes_ = 0;
}

}  // namespace packmule::remote
