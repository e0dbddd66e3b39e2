#include "agent/pass.hpp"

#include <future>

#include "agent/lanes/lane.hpp"
#include "delivery/collecting.hpp"
#include "delivery/cutting.hpp"
#include "delivery/sending.hpp"
#include "transports/folder.hpp"

namespace packmule {

void run_pass(Site& site, Occasion occasion) {
  Work work(site);
  std::vector<std::unique_ptr<OutwardLane>> lanes;
  for (const auto& routes : lanes_of(routes_of(all_links(site.store().read()))))
    lanes.push_back(make_lane(site, work, routes));
  if (lanes.empty()) return work.run();

  std::vector<std::future<void>> others;
  for (size_t i = 1; i < lanes.size(); ++i)
    others.push_back(std::async(std::launch::async, &OutwardLane::pass, lanes[i].get(), occasion));
  lanes[0]->pass(occasion);
  for (auto& other : others) other.get();
  if (others.empty()) return;
  for (const auto& lane : lanes) lane->send_news();
}

void exchange_with(Site& site, const std::filesystem::path& folder, const std::vector<Link>& links) {
  FolderTransport stick(folder, site.name());
  collect(site.post(), stick);
  Work(site).run();
  std::vector<LinkId> ids;
  for (const Link& link : links) {
    ids.push_back(link.id);
    if (stick.withdraw(link.peer, sender_name(link.id)) == 0) continue;
    auto store = site.store().write();  // What was taken back may have held our latest receipt.
    change_stream(store, link.id, [](Stream& stream) { ++stream.news; });
    store.commit();
  }
  try {
    send(site.post(), stick, ids, Occasion::exchange);
  } catch (const Error& error) {
    if (error.remedy() != Remedy::try_later) throw;
    throw Error(Remedy::try_later, error.what(),
                "Nothing is lost. Make room or check the device, then run again. Or carry what did fit: the "
                "rest follows once the other end has answered.");
  }
}

}  // namespace packmule
