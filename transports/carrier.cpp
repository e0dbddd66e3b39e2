#include "transports/carrier.hpp"

#include "transports/folder.hpp"
#include "transports/ftp/ftp.hpp"
#include "transports/mail/mail.hpp"

namespace packmule {

std::unique_ptr<Transport> make_transport(const CarrierUrl& url, const SiteName& site,
                                          const CarrierSettings& settings, CarrierMemory& memory,
                                          const std::vector<Correspondent>& correspondents) {
  ensure(url.kind() != CarrierKind::zeromq, "ZeroMQ is not made from a URL alone");
  if (url.kind() == CarrierKind::folder) return std::make_unique<FolderTransport>(url.text(), site);
  if (url.kind() == CarrierKind::ftp)
    return std::make_unique<remote::FtpTransport>(remote::Url(url.text()), site, settings);
  return std::make_unique<remote::MailTransport>(remote::MailAccount::from(settings), correspondents, memory);
}

}  // namespace packmule
