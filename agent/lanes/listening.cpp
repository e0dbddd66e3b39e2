// A parent taking its children's calls. Any child may call, whatever other carrier its link has.
#include <map>

#include "agent/lanes/lane.hpp"
#include "delivery/callers.hpp"
#include "delivery/collecting.hpp"
#include "delivery/sending.hpp"
#include "model/text.hpp"

namespace packmule {
namespace {

using namespace std::chrono_literals;

constexpr auto between_passes = 15s;

class ListeningLane final : public Lane {
 public:
  ListeningLane(Site& site, Work& work, const CarrierUrl& url)
      : Lane(site, work),
        route_{url},
        health_(site, route_, bell_.stopped()),
        doorkeeper_(site.store()),
        listener_(make_listener(url, site.identity().listener_secret, doorkeeper_, settings_)) {}

  void follow() override {
    Alarm full_pass;
    while (!bell_.stopped()) {
      if (!health_.attempt(
              [&] { serve(full_pass.recurs(between_passes) ? Occasion::pass : Occasion::news); }))
        bell_.rest(1s);
    }
  }

 private:
  void serve(Occasion occasion) {
    listener_->wait(1s, bell_.descriptor());
    bell_.silence();
    const bool collected = collect(site_.post(), *listener_) > 0;
    const auto parties = listener_->parties();
    const bool anyone_new = std::ranges::any_of(parties, &Listener::Party::is_new);
    if (collected || anyone_new) work_.run();  // A caller gets all that was committed before it called.
    if (anyone_new) read_links();

    std::map<Occasion, std::vector<LinkId>> links;
    for (const auto& party : parties)
      links[party.is_new ? Occasion::call : occasion].push_back(ids_[lower_case(party.name.text())]);
    for (const auto& [their_occasion, ids] : links) send(site_.post(), *listener_, ids, their_occasion);
    listener_->answer();
  }

  void read_links() {
    for (const Link& link : Links::all(site_.store().read())) ids_[lower_case(link.peer.text())] = link.id;
  }

  Route route_;
  RouteHealth health_;
  ChildrenOnly doorkeeper_;
  std::unique_ptr<Listener> listener_;
  std::map<std::string, LinkId> ids_;
};

}  // namespace

std::unique_ptr<Lane> make_listening_lane(Site& site, Work& work, const CarrierUrl& url) {
  return std::make_unique<ListeningLane>(site, work, url);
}

}  // namespace packmule
