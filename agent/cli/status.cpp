#include "agent/cli/command.hpp"
#include "agent/cli/json.hpp"
#include "agent/work.hpp"
#include "delivery/standing.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace packmule::cli {
namespace {

struct LinkStatus {
  Link link;
  Standing standing;
  std::optional<uint64_t> conflicts;  ///< Unknown while the database cannot be read.
};

std::vector<LinkStatus> gather(Site& site) {
  std::optional<std::map<std::string, uint64_t>> conflicts;
  try {
    const auto counts = site.database().count_conflicts();
    conflicts.emplace(counts.begin(), counts.end());
  } catch (const Error& error) {
    site.report().failure(error);
  }
  const auto store = site.store().read();
  std::vector<LinkStatus> links;
  for (const Link& link : all_links(store)) {
    links.push_back({link, standing_of(store, link, site.now())});
    if (conflicts) links.back().conflicts = (*conflicts)[link.peer.text()];
  }
  return links;
}

Json time_or_null(const std::optional<Time>& time) { return time ? Json(show_time(*time)) : Json(); }
Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

void print_json(const Site& site, const std::vector<LinkStatus>& links, const std::string& trouble,
                Console& console) {
  Json list = Json::array();
  for (const auto& [link, standing, conflicts] : links) {
    list.push_back({{"name", link.peer.text()},
                    {"role", link.leads_to_child() ? "child" : "parent"},
                    {"state", name_of(standing.state)},
                    {"unconfirmed", standing.unconfirmed},
                    {"backlog_bytes", standing.backlog_bytes},
                    {"backlog_since", time_or_null(standing.backlog_since)},
                    {"conflicts", conflicts ? Json(*conflicts) : Json()},
                    {"last_contact", time_or_null(standing.last_contact)},
                    {"differing", nullptr},
                    {"error", text_or_null(standing.trouble)}});
  }
  console.print_verbatim(
      dump({{"site", site.name().text()}, {"error", text_or_null(trouble)}, {"links", list}}) + "\n");
}

void print_text(const Site& site, std::vector<LinkStatus> links, const std::string& trouble,
                Console& console) {
  std::ranges::stable_sort(links, std::greater(), [](const LinkStatus& each) { return each.standing.state; });
  console.print(fmt::format("Site {}, with {}.", site.name().text(), counted(links.size(), "link")));
  if (!trouble.empty()) console.print("Its last pass failed: " + trouble);
  std::vector<std::vector<std::string>> rows = {
      {"LINK", "STATE", "UNCONFIRMED", "LAST CONTACT", "CONFLICTS"}};
  for (const auto& [link, standing, conflicts] : links) {
    const auto backlog =
        !standing.backlog_since
            ? "none"
            : fmt::format("{}, {}, {} old", counted(standing.unconfirmed, "message"),
                          show_size(standing.backlog_bytes), show_age(site.now() - *standing.backlog_since));
    rows.push_back({link.peer.text() + (link.leads_to_child() ? "" : " (parent)"),
                    std::string(name_of(standing.state)), backlog,
                    standing.last_contact ? show_age(site.now() - *standing.last_contact) + " ago" : "never",
                    conflicts ? std::to_string(*conflicts) : "?"});
  }
  if (!links.empty()) console.print_table(rows);
  for (const auto& each : links) {
    if (!each.standing.trouble.empty()) console.print(each.link.peer.text() + ": " + each.standing.trouble);
  }
}

void status(const Invocation& call) {
  Site site = call.open_site();
  auto links = gather(site);
  const auto trouble = SiteTrouble::get(site.store().read()).value_or("");
  for (auto& [link, standing, conflicts] : links) {
    if (!trouble.empty()) standing.state = LinkState::held;
    if (standing.trouble.empty() && call.arguments.has("json")) standing.trouble = trouble;
    if (standing.state >= LinkState::overdue) call.console.needs_person();
  }
  if (call.arguments.has("json")) {
    print_json(site, links, trouble, call.console);
  } else {
    print_text(site, links, trouble, call.console);
  }
}

}  // namespace

Command status_command() {
  return {"status",
          {},
          "Show each link's state, backlog, last contact and conflicts",
          {{"json", "", "As JSON"}},
          status};
}

}  // namespace packmule::cli
