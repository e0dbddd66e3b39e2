// Making a site, and unmaking it. Each either does all of its work or leaves things as they were.
#pragma once

#include "agent/site.hpp"
#include "delivery/ticket.hpp"

namespace packmule {

void init_site(const std::filesystem::path& folder, const SiteName& name, const std::string& address,
               uint32_t sites, World world);
struct JoinTerms {
  bool adopts = false;  ///< The tables may hold rows already.
  bool allows_sql = false;
};

void join_site(const std::filesystem::path& folder, const Ticket& ticket, const std::string& address,
               World world, JoinTerms terms = {});
void uninstall_site(Site& site);

}  // namespace packmule
