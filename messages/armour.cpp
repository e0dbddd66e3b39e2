#include "messages/armour.hpp"

#include <sodium.h>

#include <algorithm>
#include <cctype>

#include "messages/sealing.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

// A ticket is read by its letters and digits alone, in either case. Hence hexadecimal, and these forms of the
// marks.
constexpr std::string_view begin_mark = "beginpackmuleticket";
constexpr std::string_view end_mark = "endpackmuleticket";
constexpr std::string_view used_mark = "thispackmuletickethasbeenused";
constexpr size_t line_length = 64;

std::string letters_and_digits(std::string_view text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [](unsigned char c) { return std::isalnum(c) == 0; });
  return kept;
}

Error unusable(const std::string& cause) {
  return {Remedy::person, cause,
          "Nothing was changed. Copy the ticket again, with its BEGIN and END lines, or ask the parent's "
          "administrator for a new one."};
}

}  // namespace

std::string armour(Bytes ticket) {
  const std::string digits = hex(std::string(ticket) + checksum(ticket));
  std::string text = "-----BEGIN PACKMULE TICKET-----\n";
  for (size_t done = 0; done < digits.size(); done += line_length)
    text += digits.substr(done, line_length) + "\n";
  return text + "-----END PACKMULE TICKET-----\n";
}

std::string remove_armour(std::string_view text) {
  const std::string plain = letters_and_digits(text);
  const size_t begin = plain.find(begin_mark);
  if (begin == std::string::npos && plain.contains(used_mark)) {
    throw Error(Remedy::person, "this ticket has already been used, and a ticket works once",
                "Nothing was changed. For another site, run at the parent: packmule invite NAME ...");
  }
  if (begin == std::string::npos)
    throw unusable("this is not a ticket: it has no line BEGIN PACKMULE TICKET");
  if (begin != plain.rfind(begin_mark)) throw unusable("this holds more than one ticket");
  const size_t end = plain.find(end_mark, begin);
  if (end == std::string::npos) throw unusable("the ticket is cut short: it has no line END PACKMULE TICKET");

  const auto hex = std::string_view(plain).substr(0, end).substr(begin + begin_mark.size());
  std::string bytes(hex.size() / 2, '\0');
  const int failed = sodium_hex2bin(reinterpret_cast<uint8_t*>(bytes.data()), bytes.size(), hex.data(),
                                    hex.size(), nullptr, nullptr, nullptr);
  std::string ticket = bytes.substr(0, bytes.size() - std::min(bytes.size(), checksum({}).size()));
  if (failed != 0 || bytes != ticket + checksum(ticket))
    throw unusable("the ticket is damaged: its checksum is wrong");
  return ticket;
}

bool is_ticket_file(std::string_view text) {
  const std::string plain = letters_and_digits(text);
  return plain.contains(begin_mark) || plain.starts_with(used_mark);
}

std::string used_ticket() {
  return "This packmule ticket has been used, and its secret erased. You may delete it.\n";
}

}  // namespace packmule
