#include "transports/mail/smtp.hpp"

#include <new>

#include "transports/curl/conversation.hpp"
#include "transports/curl/failure.hpp"
#include "transports/mail/mime.hpp"

namespace packmule::remote {
namespace {

// Room for our headers with the longest addresses and name, and for the lines that relays add.
constexpr size_t envelope = 3072;
constexpr size_t bytes_in_a_line = 57;
constexpr size_t encoded_line = 78;

constexpr const char* note =
    "This mail carries a message between two packmule sites.\r\n"
    "Please leave it in the mailbox: packmule removes it once it is collected.\r\n";

using Mime = std::unique_ptr<curl_mime, decltype(&curl_mime_free)>;

/// Lends a message to libcurl, which would otherwise copy it.
struct Attachment {
  Bytes whole;
  Bytes rest;

  static size_t read(char* buffer, size_t size, size_t count, void* self) {
    return read_from_bytes(buffer, size, count, &static_cast<Attachment*>(self)->rest);
  }
  static int seek(void* self, curl_off_t offset, int origin) {
    if (offset != 0 || origin != SEEK_SET) return CURL_SEEKFUNC_CANTSEEK;
    auto& attachment = *static_cast<Attachment*>(self);
    attachment.rest = attachment.whole;
    return CURL_SEEKFUNC_OK;
  }
};

Mime compose(CURL* handle, const std::string& name, Attachment& attachment) {
  Mime mime(curl_mime_init(handle), curl_mime_free);
  curl_mimepart* text = curl_mime_addpart(mime.get());
  curl_mimepart* file = curl_mime_addpart(mime.get());
  const auto size = static_cast<curl_off_t>(attachment.whole.size());
  for (const CURLcode code :
       {curl_mime_data(text, note, CURL_ZERO_TERMINATED),
        curl_mime_data_cb(file, size, Attachment::read, Attachment::seek, nullptr, &attachment),
        curl_mime_filename(file, name.c_str()), curl_mime_type(file, "application/octet-stream"),
        curl_mime_encoder(file, "base64")}) {
    if (code != CURLE_OK) throw std::bad_alloc();
  }
  return mime;
}

void demand(Conversation& server, std::string_view action, std::string_view command) {
  server.say(command);
  auto reply = server.line();
  while (reply.size() > 3 && reply[3] == '-') reply = server.line();
  if (number_of_reply(reply) / 100 != 2) throw refusal(server.url(), action, reply);
}

}  // namespace

Smtp::Smtp(const MailAccount& account) : account_(account), session_(account.send, account.settings) {}

std::vector<std::string> Smtp::headers(const std::string& to, const std::string& name) const {
  const auto& from = account_.address;
  return {"Date: " + date_for_header(),
          "From: " + from,
          "To: " + to,
          "Subject: packmule " + name,
          fmt::format("Message-ID: <{}>", new_message_id(from.substr(from.find('@') + 1))),
          "Auto-Submitted: auto-generated",
          "X-Auto-Response-Suppress: All"};
}

void Smtp::send(const std::string& to, const std::string& name, Bytes message) {
  session_.prepare(encode_path(account_.send.path()));  // A path is the name that we greet the server with.
  Attachment attachment{message, message};
  const auto mime = compose(session_.handle(), name, attachment);
  const auto recipients = make_list({to});
  const auto lines = make_list(headers(to, name));
  session_.set(CURLOPT_MAIL_FROM, account_.address.c_str());
  session_.set(CURLOPT_MAIL_RCPT, recipients.get());
  session_.set(CURLOPT_HTTPHEADER, lines.get());
  session_.set(CURLOPT_MIMEPOST, mime.get());
  session_.perform();
}

void Smtp::check(const std::vector<std::string>& addresses) const {
  Conversation server(account_.send, account_.settings);
  demand(server, "take mail from " + account_.address, fmt::format("MAIL FROM:<{}>", account_.address));
  for (const auto& to : addresses) demand(server, "take mail for " + to, fmt::format("RCPT TO:<{}>", to));
  server.say("QUIT");
}

size_t Smtp::capacity(size_t limit) {
  return limit < envelope ? 0 : (limit - envelope) / encoded_line * bytes_in_a_line;
}

}  // namespace packmule::remote
