#pragma once

#include <map>
#include <memory>

#include "transports/carrier.hpp"
#include "transports/mail/ledger.hpp"
#include "transports/mail/mailbox.hpp"
#include "transports/mail/smtp.hpp"

namespace packmule::remote {

/// All of a site's mail links. The mailbox may be shared, so any mail not yet known is listed, and `fetch`
/// finds out whether it carries a message. Only what is discarded is ever changed, and that at `flush`.
class MailTransport final : public Transport {
 public:
  MailTransport(MailAccount account, std::vector<Correspondent> correspondents, CarrierMemory& memory);

  void send(const SiteName& to, std::string_view name, Bytes message) override;
  std::vector<Parcel> list() override;
  std::optional<std::string> fetch(const Parcel& parcel, size_t limit) override;
  void discard(const Parcel& parcel) override;
  std::string put_aside(const Parcel& parcel) override;
  bool leave(const Parcel& parcel) override;
  size_t capacity(size_t limit) const override { return Smtp::capacity(limit); }
  void flush() override;
  void check() override;

 private:
  std::unique_ptr<Mailbox> open_mailbox() const;
  /// Runs `step` on the open mailbox. If it throws, the visit is over and what it achieved is saved.
  template <class Step>
  auto visiting(const Step& step);
  void end_visit();
  Ledger& ledger();
  void note_change(const Parcel& parcel);
  void save_ledger();

  MailAccount account_;
  std::vector<Correspondent> correspondents_;
  CarrierMemory& memory_;
  Smtp smtp_;
  std::unique_ptr<Mailbox> mailbox_;
  bool cut_off_ = false;
  std::map<std::string, size_t> sizes_;  // Of the mails fetched since the last listing.
  std::optional<Ledger> ledger_;
  bool ledger_changed_ = false;
  size_t unsaved_bytes_ = 0;  // What a kill would make us download again.
};

}  // namespace packmule::remote
