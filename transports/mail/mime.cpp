#include "transports/mail/mime.hpp"

#include <gmime/gmime.h>

#include <algorithm>
#include <memory>

#include "model/text.hpp"

namespace packmule::remote {
namespace {

constexpr Bytes magic = "MULE";
constexpr int deepest_part = 16;

template <class Object>
using Owned = std::unique_ptr<Object, decltype(&g_object_unref)>;

template <class Object>
Owned<Object> own(Object* object) {
  return {object, g_object_unref};
}

std::string take_text(char* text) { return std::unique_ptr<char, decltype(&g_free)>(text, g_free).get(); }

void start_gmime() { [[maybe_unused]] static const bool started = (g_mime_init(), true); }

/// Lends bytes to GMime, which would otherwise copy them. It only reads them.
class LentBytes {
 public:
  explicit LentBytes(Bytes bytes)
      : array_(g_byte_array_new_take(reinterpret_cast<guint8*>(const_cast<char*>(bytes.data())),
                                     bytes.size())) {}
  LentBytes(const LentBytes&) = delete;
  LentBytes& operator=(const LentBytes&) = delete;
  ~LentBytes() { g_byte_array_free(array_, FALSE); }

  Owned<GMimeStream> stream() const {
    auto stream = own(g_mime_stream_mem_new_with_byte_array(array_));
    g_mime_stream_mem_set_owner(GMIME_STREAM_MEM(stream.get()), FALSE);
    return stream;
  }

 private:
  GByteArray* array_;
};

std::string header_of(GMimeMessage* mail, const char* name) {
  const char* value = g_mime_object_get_header(GMIME_OBJECT(mail), name);
  return lower_case(value != nullptr ? value : "");
}

std::string author_of(GMimeMessage* mail) {
  InternetAddressList* authors = g_mime_message_get_from(mail);
  if (internet_address_list_length(authors) == 0) return "";
  InternetAddress* first = internet_address_list_get_address(authors, 0);
  if (!INTERNET_ADDRESS_IS_MAILBOX(first)) return "";
  return lower_case(internet_address_mailbox_get_addr(INTERNET_ADDRESS_MAILBOX(first)));
}

// An empty Return-Path proves nothing: some relays give one to all mail that a program wrote.
bool is_automatic_answer(GMimeMessage* mail) {
  return header_of(mail, "Auto-Submitted").starts_with("auto-replied") ||
         author_of(mail).starts_with("mailer-daemon@");
}

bool has_type(GMimeObject* part, const char* type, const char* subtype) {
  return g_mime_content_type_is_type(g_mime_object_get_content_type(part), type, subtype) != FALSE;
}

/// Decodes no more than a first piece of what proves to be no message.
std::optional<std::string> decode_message(GMimeDataWrapper* content) {
  constexpr size_t piece = size_t{64} * 1024;
  GMimeStream* encoded = g_mime_data_wrapper_get_stream(content);
  g_mime_stream_reset(encoded);
  const auto decoder = own(g_mime_filter_basic_new(g_mime_data_wrapper_get_encoding(content), FALSE));
  const auto decoded = own(g_mime_stream_filter_new(encoded));
  g_mime_stream_filter_add(GMIME_STREAM_FILTER(decoded.get()), decoder.get());

  std::string bytes;
  std::string buffer(piece, '\0');
  // A read may give nothing before the end, where the input was only line breaks.
  while (g_mime_stream_eos(decoded.get()) == FALSE) {
    const ssize_t got = g_mime_stream_read(decoded.get(), buffer.data(), buffer.size());
    if (got < 0) break;
    bytes.append(buffer.data(), static_cast<size_t>(got));
    if (!bytes.starts_with(magic.substr(0, bytes.size()))) return std::nullopt;
    bytes.reserve(static_cast<size_t>(std::max<gint64>(g_mime_stream_length(encoded), 0)) / 4 * 3);
  }
  if (!bytes.starts_with(magic)) return std::nullopt;
  return bytes;
}

std::optional<std::string> message_in_leaf(GMimePart* part) {
  GMimeDataWrapper* content = g_mime_part_get_content(part);
  const bool is_prose = has_type(GMIME_OBJECT(part), "text", "*") &&
                        g_mime_part_get_filename(part) == nullptr && g_mime_part_is_attachment(part) == FALSE;
  return content == nullptr || is_prose ? std::nullopt : decode_message(content);
}

std::optional<std::string> message_in(GMimeObject* part, std::string_view own_address, int depth) {
  if (part == nullptr || depth > deepest_part || has_type(part, "multipart", "report")) return std::nullopt;
  if (GMIME_IS_PART(part)) return message_in_leaf(GMIME_PART(part));
  if (GMIME_IS_MESSAGE_PART(part)) {
    // A gateway may wrap a whole mail in one of its own. If we wrote the inner one, it has come back.
    GMimeMessage* inner = g_mime_message_part_get_message(GMIME_MESSAGE_PART(part));
    if (inner == nullptr || same_name(author_of(inner), own_address)) return std::nullopt;
    return message_in(g_mime_message_get_mime_part(inner), own_address, depth + 1);
  }
  if (!GMIME_IS_MULTIPART(part)) return std::nullopt;
  GMimeMultipart* parts = GMIME_MULTIPART(part);
  for (int i = 0; i < g_mime_multipart_get_count(parts); ++i) {
    if (auto message = message_in(g_mime_multipart_get_part(parts, i), own_address, depth + 1))
      return message;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> attached_message(Bytes mail, std::string_view own_address) {
  if (mail.empty()) return std::nullopt;
  start_gmime();
  const LentBytes lent(mail);
  const auto parser = own(g_mime_parser_new_with_stream(lent.stream().get()));
  const auto parsed = own(g_mime_parser_construct_message(parser.get(), nullptr));
  if (!parsed || is_automatic_answer(parsed.get())) return std::nullopt;
  return message_in(g_mime_message_get_mime_part(parsed.get()), own_address, 0);
}

std::string date_for_header() {
  const std::unique_ptr<GDateTime, decltype(&g_date_time_unref)> now(g_date_time_new_now_utc(),
                                                                     g_date_time_unref);
  return take_text(g_mime_utils_header_format_date(now.get()));
}

std::string new_message_id(const std::string& domain) {
  return fmt::format("{}@{}", take_text(g_uuid_string_random()), domain);
}

}  // namespace packmule::remote
