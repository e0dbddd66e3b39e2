#include "agent/verifying.hpp"

#include "agent/subscribing.hpp"
#include "delivery/stream.hpp"
#include "links/scanning.hpp"
#include "model/text.hpp"

namespace packmule {

std::vector<Link> request_verification(Site& site, const std::vector<Link>& links, bool repairs) {
  const auto lock = site.lock_work();
  scan(site.workplace());
  Errands errands;
  std::vector<Link> passed_over;
  for (const Link& link : links) {
    const Stream stream = stream_of(site.store().read(), link.id);
    if (stream.is_open() && stream.awaited_after() == stream.applied) {
      errands.surveys[link.id] = repairs ? Aim::repair : Aim::check;
    } else {
      passed_over.push_back(link);
    }
  }
  scan(site.workplace(), errands);
  return passed_over;
}

void pass_through(Site& site, const std::vector<Link>& links, const std::string& sql) {
  const auto lock = site.lock_work();
  Errands errands{.script = sql};
  for (const Link& link : links) errands.script_links.push_back(link.id);
  scan(site.workplace(), errands);
}

std::vector<Link> children_named(Site& site, const std::vector<std::string>& names) {
  auto links = all_links(site.store().read());
  for (const auto& name : names) require_child(site.link_named(name));
  std::erase_if(links, [&](const Link& link) {
    const auto is_it = [&](const std::string& name) { return same_name(name, link.peer.text()); };
    return !link.leads_to_child() || (!names.empty() && std::ranges::none_of(names, is_it));
  });
  if (!links.empty()) return links;
  throw Error(Remedy::person, fmt::format("{} has no children", site.name().text()),
              "Nothing was changed. Run this at the parent.");
}

}  // namespace packmule
