#pragma once

#include "links/agenda.hpp"
#include "links/audiences.hpp"

namespace packmule {

/// What a body is for, in the order that a scan writes them.
enum class Role { segment, rest, grant, script, survey, opening, findings };

/// The bodies that one scan has written, until they become batches.
class Harvest {
 public:
  Harvest(const Workplace& place, const Agenda& agenda) : place_(place), agenda_(agenda) {}

  void keep(LinkId link, const StagedBody& body, Role role) { bodies_[link].push_back({body, role}); }
  void keep(const Audiences& audiences, Role role);
  bool empty() const { return bodies_.empty(); }

  /// The link's, as they will be published in its present epoch.
  std::vector<MadeBatch> preview(LinkId link, Token token) const;
  /// The number of the last batch for the parent, if there is one.
  std::optional<BatchNumber> last_made_up() const;

  /// Adds the batches, notes what has been applied, and commits that as the last scan.
  void publish(StoreWriter& store, const Catalog& catalog, Token previous, Token token);

 private:
  struct Body {
    StagedBody staged;
    Role role;
  };

  void add(StoreWriter& store, const Catalog& catalog, const Link& link, Stream& stream, const Body& body,
           Token token);

  const Workplace& place_;
  const Agenda& agenda_;
  std::map<LinkId, std::vector<Body>> bodies_;
};

}  // namespace packmule
