#include "agent/status.hpp"
#include "agent/cli/command.hpp"
#include "agent/cli/json.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace packmule::cli {
namespace {

Json time_or_null(const std::optional<Time>& time) { return time ? Json(show_time(*time)) : Json(); }
Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const LinkStatus& status, const std::string& site_trouble) {
  const Link& link = status.link;
  const Standing& standing = status.standing;
  const auto& conflicts = status.conflicts;
  return {{"name", link.peer.text()},
          {"role", link.leads_to_child() ? "child" : "parent"},
          {"state", name_of(standing.state)},
          {"unconfirmed", standing.unconfirmed},
          {"backlog_bytes", standing.backlog_bytes},
          {"backlog_since", time_or_null(standing.backlog_since)},
          {"conflicts", conflicts ? Json(*conflicts) : Json()},
          {"last_contact", time_or_null(standing.last_contact)},
          {"differing", status.differing ? Json(*status.differing) : Json()},
          {"recovering", standing.is_recovering},
          {"error", text_or_null(standing.trouble.empty() ? site_trouble : standing.trouble)}};
}

Json json_of(const Site& site, const SiteStatus& status) {
  Json all = {{"site", site.name().text()},
              {"error", text_or_null(status.trouble)},
              {"slot_bytes", status.log_held ? Json(*status.log_held) : Json()},
              {"links", Json::array()},
              {"keys", Json::array()},
              {"migrating", site.is_migrating()},
              {"waiting_columns", Json::array()}};
  for (const auto& [table, column, is_here] : status.waiting_columns)
    all["waiting_columns"].push_back(
        {{"table", table}, {"column", column}, {"only", is_here ? "here" : "parent"}});
  for (const LinkStatus& link : status.links) all["links"].push_back(json_of(link, status.trouble));
  for (const auto& [table, keys] : status.keys) {
    all["keys"].push_back({{"table", table.name},
                           {"highest", keys.highest},
                           {"headroom", std::max<int64_t>(comfortable_keys - keys.highest, 0)},
                           {"seconds_left", keys.time_left ? Json(keys.time_left->count()) : Json()}});
  }
  return all;
}

std::vector<std::string> row_for(const LinkStatus& status, Time now) {
  const Link& link = status.link;
  const Standing& standing = status.standing;
  const auto& conflicts = status.conflicts;
  const auto backlog = [&](Time since) {
    return fmt::format("{}, {}, {} old", counted(status.standing.unconfirmed, "message"),
                       show_size(status.standing.backlog_bytes), show_age(now - since));
  };
  return {link.peer.text() + (link.leads_to_child() ? "" : " (parent)"), std::string(name_of(standing.state)),
          standing.backlog_since ? backlog(*standing.backlog_since) : "none",
          standing.last_contact ? show_age(now - *standing.last_contact) + " ago" : "never",
          conflicts ? std::to_string(*conflicts) : "?"};
}

std::string comparison_of(const LinkStatus& status) {
  if (status.standing.is_recovering) return "the two ends are comparing their rows";
  if (status.awaits_findings) return "verify waits for its answer";
  if (!status.differing) return {};
  if (status.differing == 0) return "verify found no difference";
  return fmt::format("verify found a difference in {}{}", counted(*status.differing, "row"),
                     status.is_repaired
                         ? ", and mended that"
                         : ". To mend that: packmule verify --repair " + status.link.peer.text());
}

void print_text(const Site& site, SiteStatus status, Console& console) {
  std::ranges::stable_sort(status.links, std::greater(),
                           [](const LinkStatus& each) { return each.standing.state; });
  console.print(fmt::format("Site {}, with {}.", site.name().text(), counted(status.links.size(), "link")));
  if (!status.trouble.empty()) console.print("Its last pass found: " + status.trouble);
  std::vector<std::vector<std::string>> rows = {
      {"LINK", "STATE", "UNCONFIRMED", "LAST CONTACT", "CONFLICTS"}};
  for (const LinkStatus& link : status.links) rows.push_back(row_for(link, site.now()));
  if (!status.links.empty()) console.print_table(rows);
  for (const LinkStatus& each : status.links) {
    if (!each.standing.trouble.empty()) console.print(each.link.peer.text() + ": " + each.standing.trouble);
    if (const auto note = comparison_of(each); !note.empty())
      console.print(each.link.peer.text() + ": " + note);
  }
  if (status.is_restored)
    console.print("The site was restored, or its log was lost. The next pass starts to mend that.");
  if (site.is_migrating()) console.print("Passes wait for: packmule migrate --end");
  for (const auto& [table, column, is_here] : status.waiting_columns)
    console.print(fmt::format("The column {} of {} waits: only {} has it.", column, table,
                              is_here ? "this site" : "the parent"));
  if (status.log_held)
    console.print(fmt::format("The slot holds {} of the server's log.", show_size(*status.log_held)));
  if (!status.keys.empty()) console.print("Key headroom: " + show_headroom(status.keys.front()) + ".");
}

void status(const Invocation& call) {
  Site site = call.open_site();
  const SiteStatus status = status_of(site);
  if (std::ranges::any_of(status.links,
                          [](const LinkStatus& link) { return link.standing.state >= LinkState::overdue; }))
    call.console.needs_person();
  if (!status.trouble.empty()) call.console.needs_person();
  if (call.arguments.has("json")) return call.console.print_verbatim(dump(json_of(site, status)) + "\n");
  print_text(site, status, call.console);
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
