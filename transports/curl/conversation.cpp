#include "transports/curl/conversation.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace packmule::remote {

Conversation::Conversation(const Url& url, const CarrierSettings& settings)
    : session_(url, settings), buffer_(size_t{64} * 1024, '\0') {
  session_.prepare("/");
  session_.set(CURLOPT_CONNECT_ONLY, 1L);
  session_.perform();
}

void Conversation::say(std::string_view line) { session_.write(fmt::format("{}\r\n", line)); }

void Conversation::read_more() {
  if (start_ > 0) std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
  end_ -= std::exchange(start_, 0);
  if (end_ == buffer_.size()) buffer_.resize(2 * end_);
  end_ += session_.read(buffer_.data() + end_, buffer_.size() - end_);
}

std::string_view Conversation::line(size_t limit) {
  for (size_t searched = 0;; read_more()) {
    const std::string_view unread(buffer_.data() + start_, end_ - start_);
    if (const size_t length = unread.find('\n', searched); length != std::string_view::npos) {
      start_ += length + 1;
      return unread.substr(0, length > 0 && unread[length - 1] == '\r' ? length - 1 : length);
    }
    searched = unread.size();
    if (searched > limit) throw nonsense();
  }
}

std::string Conversation::bytes(size_t size) {
  std::string taken(size, '\0');
  size_t filled = buffer_.copy(taken.data(), std::min(size, end_ - start_), start_);
  start_ += filled;
  while (filled < size) filled += session_.read(taken.data() + filled, size - filled);
  return taken;
}

Error Conversation::nonsense() const {
  return {Remedy::try_later,
          fmt::format("{} sent a reply that is too long or makes no sense", url().server()),
          "Nothing is lost. If it happens again, check that the URL names the right kind of server."};
}

}  // namespace packmule::remote
