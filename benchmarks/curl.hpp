// The carriers' peer: one `curl` command that uploads some files, and one that downloads them again.
#pragma once

#include "tests/support/file_servers.hpp"
#include "tests/support/mail_server.hpp"

namespace packmule::bench {

using Files = std::vector<std::filesystem::path>;

/// The seconds of a journey.
struct Legs {
  double up = 0;
  double down = 0;
};

/// Both throw unless the same bytes come back.
Legs curl_files(const test::FolderServer& server, const Files& files);
/// Sends all that waits for `owner` to `spare`, whose mailbox has never been used, and fetches it from there.
Legs curl_mails(const test::MailServer& server, test::MailServer::Protocol receive, const std::string& owner,
                const std::string& spare);

}  // namespace packmule::bench
