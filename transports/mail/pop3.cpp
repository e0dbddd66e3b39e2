// A mail's number holds for one visit only, so its id is the UIDL. Deletions take effect at QUIT: a visit
// that is cut short removes nothing.
#include <algorithm>
#include <map>

#include "transports/curl/conversation.hpp"
#include "transports/curl/failure.hpp"
#include "transports/mail/mailbox.hpp"

namespace packmule::remote {
namespace {

constexpr size_t most_mails = 2'000'000;
constexpr size_t longest_entry = 512;

class Pop3 final : public Mailbox {
 public:
  explicit Pop3(const MailAccount& account) : server_(account.receive, account.settings) {
    auto sizes = table("LIST");
    for (auto& [number, id] : table("UIDL")) {
      // Copies of one mail may share an id. The next one has its turn when the first is gone.
      const Entry entry{number, leading_number(sizes[number]).value_or(0)};
      if (entries_.emplace(id, entry).second) ids_.push_back(std::move(id));
    }
  }

  const std::vector<std::string>& ids() const override { return ids_; }

  std::optional<size_t> size_of(const std::string& id) override {
    const auto found = entries_.find(id);
    return found == entries_.end() ? std::nullopt : std::optional(found->second.size);
  }

  std::optional<std::string> read(const std::string& id, Extent extent, size_t limit) override {
    const auto found = entries_.find(id);
    if (found == entries_.end()) return std::nullopt;
    const auto [number, size] = found->second;
    // RETR marks a mail as read where IMAP serves the same mailbox. TOP does not, but a server may lack it.
    if (extent == Extent::start) return ask(fmt::format("TOP {} 800", number)) ? body(0, limit) : "";
    if (ask(fmt::format("TOP {} 99999999", number)) || ask(fmt::format("RETR {}", number)))
      return body(size, limit);
    return std::nullopt;
  }

  bool remove_and_close(const std::vector<std::string>& ids) override {
    for (const auto& id : ids) {
      const auto found = entries_.find(id);
      if (found != entries_.end()) demand("delete mail", fmt::format("DELE {}", found->second.number));
    }
    return ask("QUIT");
  }

 private:
  struct Entry {
    size_t number;
    size_t size;
  };

  bool ask(std::string_view command) {
    server_.say(command);
    status_ = server_.line();
    return status_.starts_with("+OK");
  }

  void demand(std::string_view action, std::string_view command) {
    if (!ask(command)) throw refusal(server_.url(), action, status_);
  }

  /// Nothing at the end of a reply of many lines.
  std::optional<std::string_view> next_line(size_t limit) {
    const auto line = server_.line(limit);
    if (line == ".") return std::nullopt;
    if (line.size() > limit) throw server_.nonsense();
    return line.substr(line.starts_with('.') ? 1 : 0);
  }

  std::string body(size_t expected, size_t limit) {
    std::string mail;
    mail.reserve(std::min(expected, limit));
    while (const auto line = next_line(limit)) {
      mail.append(*line).append("\r\n");
      if (mail.size() > limit) throw server_.nonsense();
    }
    return mail;
  }

  std::map<size_t, std::string> table(std::string_view command) {
    demand("list the mail", command);
    std::map<size_t, std::string> values;
    for (size_t lines = 0; const auto line = next_line(longest_entry); ++lines) {
      const auto number = leading_number(*line);
      if (!number || lines == most_mails) throw server_.nonsense();
      values[*number] = line->substr(line->find(' ') + 1);
    }
    return values;
  }

  Conversation server_;
  std::string status_;
  std::vector<std::string> ids_;
  std::map<std::string, Entry> entries_;
};

}  // namespace

std::unique_ptr<Mailbox> open_pop3(const MailAccount& account) { return std::make_unique<Pop3>(account); }

}  // namespace packmule::remote
