// The mailbox is read by EXAMINE and BODY.PEEK, which change no flag, so a kill leaves nothing to put back.
// It is opened for writing only to remove mail.
#include <algorithm>
#include <map>
#include <sstream>

#include "model/text.hpp"
#include "transports/curl/conversation.hpp"
#include "transports/curl/failure.hpp"
#include "transports/mail/mailbox.hpp"

namespace packmule::remote {
namespace {

constexpr size_t uids_in_a_command = 500;  // Servers may refuse a line of more than 8,000 bytes.
constexpr size_t longest_reply = 4 * Conversation::longest_line;

struct Response {
  std::string words;    // In lower case, without the literal.
  std::string literal;  // The last one.
};

struct Reply {
  bool ok = false;
  std::string status;
  std::vector<Response> responses;
};

std::optional<size_t> number_after(std::string_view words, std::string_view marker) {
  const size_t at = words.find(marker);
  return at == std::string_view::npos ? std::nullopt : leading_number(words.substr(at + marker.size()));
}

std::optional<size_t> uid_in(const Response& response) {
  const auto first = number_after(response.words, "(uid ");
  return first ? first : number_after(response.words, " uid ");
}

/// The size of the literal that follows a line ending in {SIZE}.
std::optional<size_t> announced_literal(std::string_view line) {
  const size_t brace = line.rfind('{');
  if (!line.ends_with('}') || brace == std::string_view::npos) return std::nullopt;
  return leading_number(line.substr(brace + 1));
}

std::string quoted_folder(std::string_view path) {
  path.remove_prefix(1);
  if (path.ends_with('/')) path.remove_suffix(1);
  std::string quoted = "\"";
  for (const char letter : path.empty() ? "INBOX" : path) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

class Imap final : public Mailbox {
 public:
  explicit Imap(const MailAccount& account) : server_(account.receive, account.settings) {
    validity_ = open("EXAMINE");
    for (const size_t uid : search("ALL")) ids_.push_back(fmt::format("{}/{}", uid, validity_));
  }

  const std::vector<std::string>& ids() const override { return ids_; }

  std::optional<size_t> size_of(const std::string& id) override {
    const auto uid = uid_of(id);
    if (!uid) return std::nullopt;
    if (*uid < sized_from_) learn_sizes_from(*uid);
    const auto found = sizes_.find(*uid);
    return found == sizes_.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<std::string> read(const std::string& id, Extent extent, size_t limit) override {
    const auto uid = uid_of(id);
    if (!uid) return std::nullopt;
    const char* range = extent == Extent::start ? "<0.65536>" : "";
    // A refusal is no failure: one mail that the server cannot read must not hold up the others.
    for (auto& response : ask(fmt::format("UID FETCH {} (BODY.PEEK[]{})", *uid, range), limit).responses) {
      if (uid_in(response) == uid && !response.literal.empty()) return std::move(response.literal);
    }
    return std::nullopt;
  }

  bool remove_and_close(const std::vector<std::string>& ids) override {
    std::vector<size_t> uids;
    for (const auto& id : ids) {
      if (const auto uid = uid_of(id)) uids.push_back(*uid);
    }
    std::ranges::sort(uids);
    const bool removed = uids.empty() || open("SELECT") != validity_ || remove(uids);
    server_.say("z LOGOUT");
    return removed;
  }

 private:
  Response read_response(std::string_view line, size_t& room) {
    const auto spend = [&](size_t size) {
      if (size > room) throw server_.nonsense();
      room -= size;
    };
    for (Response response;; line = server_.line()) {
      spend(line.size() + sizeof response);
      response.words += lower_case(line);
      const auto size = announced_literal(line);
      if (!size) return response;
      spend(*size);
      response.literal = server_.bytes(*size);
    }
  }

  Reply ask(std::string_view command, size_t room = longest_reply) {
    const auto tag = fmt::format("m{} ", ++commands_);
    server_.say(tag + std::string(command));
    Reply reply;
    auto line = server_.line();
    for (; !line.starts_with(tag); line = server_.line())
      reply.responses.push_back(read_response(line, room));
    reply.status = line.substr(tag.size());
    reply.ok = same_name(reply.status.substr(0, 2), "OK");
    return reply;
  }

  std::vector<Response> demand(std::string_view action, std::string_view command) {
    auto reply = ask(command);
    if (!reply.ok) throw refusal(server_.url(), action, reply.status);
    return std::move(reply.responses);
  }

  /// Returns the folder's UIDVALIDITY, which changes when its mails get other numbers.
  size_t open(std::string_view verb) {
    const auto folder = quoted_folder(server_.url().path());
    for (const auto& response : demand("open " + folder, fmt::format("{} {}", verb, folder))) {
      if (const auto validity = number_after(response.words, "[uidvalidity ")) return *validity;
    }
    throw server_.nonsense();
  }

  std::optional<size_t> uid_of(const std::string& id) const {
    return number_after(id, "/") == validity_ ? leading_number(id) : std::nullopt;
  }

  std::vector<size_t> search(std::string_view condition) {
    constexpr std::string_view marker = "* search";
    std::vector<size_t> uids;
    for (const auto& response : demand("list the mail", fmt::format("UID SEARCH {}", condition))) {
      if (!response.words.starts_with(marker)) continue;
      std::istringstream numbers(response.words.substr(marker.size()));
      for (size_t uid = 0; numbers >> uid;) uids.push_back(uid);
    }
    std::ranges::sort(uids);
    return uids;
  }

  // New mail comes last, so this costs one round trip a visit and leaves out a person's years of old mail.
  void learn_sizes_from(size_t first) {
    for (const auto& response : ask(fmt::format("UID FETCH {}:* (RFC822.SIZE)", first)).responses) {
      const auto uid = uid_in(response);
      const auto size = number_after(response.words, "rfc822.size ");
      if (uid && size) sizes_[*uid] = *size;
    }
    sized_from_ = first;
  }

  bool expunges_by_uid() {
    return std::ranges::any_of(demand("list its abilities", "CAPABILITY"),
                               [](const Response& response) { return response.words.contains(" uidplus"); });
  }

  bool remove(const std::vector<size_t>& uids) {
    const bool by_uid = expunges_by_uid();
    for (size_t next = 0; next < uids.size();) {
      std::vector<std::string> some;
      while (next < uids.size() && some.size() < uids_in_a_command)
        some.push_back(std::to_string(uids[next++]));
      demand("delete mail", fmt::format("UID STORE {} +FLAGS.SILENT (\\Deleted)", join(some, ",")));
      if (by_uid) demand("delete mail", "UID EXPUNGE " + join(some, ","));
    }
    if (by_uid) return true;
    // A plain EXPUNGE would also take what a person has marked as deleted and may still want back.
    if (!std::ranges::includes(uids, search("DELETED"))) return false;
    demand("delete mail", "EXPUNGE");
    return true;
  }

  Conversation server_;
  size_t commands_ = 0;
  size_t validity_ = 0;
  std::vector<std::string> ids_;
  std::map<size_t, size_t> sizes_;
  size_t sized_from_ = SIZE_MAX;
};

}  // namespace

std::unique_ptr<Mailbox> open_imap(const MailAccount& account) { return std::make_unique<Imap>(account); }

}  // namespace packmule::remote
