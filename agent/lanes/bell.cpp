#include "agent/lanes/bell.hpp"

#include <poll.h>
#include <sys/eventfd.h>

namespace packmule {

Bell::Bell() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) throw system_failure("start a thread");
}

void Bell::ring() { ::eventfd_write(event_.number(), 1); }

void Bell::ring_to_stop() {
  stopped_ = true;
  ring();
}

void Bell::silence() {
  eventfd_t rings = 0;
  ::eventfd_read(event_.number(), &rings);
}

void Bell::wait(std::chrono::milliseconds longest) {
  pollfd event{event_.number(), POLLIN, 0};
  if (!stopped_ && ::poll(&event, 1, static_cast<int>(longest.count())) > 0) silence();
}

void Bell::rest(std::chrono::milliseconds time) {
  Alarm end;
  for (end.set(time); !end.is_due() && !stopped_;) wait(end.left());
}

}  // namespace packmule
