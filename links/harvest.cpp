#include "links/harvest.hpp"

#include "delivery/epochs.hpp"
#include "links/granting.hpp"
#include "links/history.hpp"
#include "links/positions.hpp"

namespace packmule {
namespace {

Errand errand_of(Role role) {
  switch (role) {
    case Role::script: return Errand::script;
    case Role::survey:
    case Role::opening: return Errand::survey;
    case Role::findings: return Errand::findings;
    default: return Errand::none;
  }
}

}  // namespace

void Harvest::keep(const Audiences& audiences, Role role) {
  audiences.each_body([&](LinkId link, const StagedBody& body) { keep(link, body, role); });
}

std::vector<MadeBatch> Harvest::preview(LinkId link, Token token) const {
  std::vector<MadeBatch> batches;
  if (!bodies_.contains(link)) return batches;
  BatchId last = stream_of(place_.store.read(), link).made;
  for (const Body& body : bodies_.at(link)) {
    batches.push_back({{.id = {last.number.next(), token}, .previous = last.token, .size = body.staged.size},
                       body.staged.id});
    last = batches.back().header.id;
  }
  return batches;
}

std::optional<BatchNumber> Harvest::last_made_up() const {
  if (!agenda_.parent || !bodies_.contains(agenda_.parent->id)) return std::nullopt;
  return agenda_.answers_opening() ? agenda_.survey->id.number
                                   : preview(agenda_.parent->id, {}).back().header.id.number;
}

void Harvest::publish(StoreWriter& store, const Catalog& catalog, Token previous, Token token) {
  for (const Link& link : agenda_.links) {
    change_stream(store, link.id, [&](Stream& stream) {
      for (const Body& body : bodies_.contains(link.id) ? bodies_.at(link.id) : std::span<const Body>())
        add(store, catalog, link, stream, body, token);
      note_applied(store, link, stream, agenda_.applied.at(link.id), place_.clock.now());
    });
  }
  LastScan::put(store, token);
  record_scan(store, previous, token, place_.clock.now());
  store.commit();
}

void Harvest::add(StoreWriter& store, const Catalog& catalog, const Link& link, Stream& stream,
                  const Body& body, Token token) {
  const Role role = body.role;
  const Time now = place_.clock.now();
  const bool is_answer = role == Role::findings && agenda_.answers_opening();
  if (role == Role::opening) open_epoch(store, link.id, stream, {stream.spent_epoch + 1, token}, now);
  if (is_answer)
    restart_sending(store, link.id, stream, {{agenda_.survey->id.number.value - 1}, agenda_.survey->previous},
                    now);
  // A parent's last batches answer all that its snapshot shows. A child may have written before its latest
  // apply.
  const bool answers_snapshot = link.leads_to_child() ? role != Role::segment : role == Role::findings;
  add_batch(store, link.id, stream, body.staged,
            {.id = {.token = token},
             .base = answers_snapshot ? agenda_.applied.at(link.id).number : stream.applied.number,
             .alone = role == Role::segment,
             .redefines = role == Role::grant || role == Role::opening,
             .errand = errand_of(role)},
            now);
  if (is_answer) stream.voice = stream.made;
  if (role == Role::survey) stream.last_survey = stream.made.number;
  if (role == Role::grant)
    record_grant(store, catalog, link.id, {stream.made.number, agenda_.due.at(link.id)});
  if (role != Role::opening) return;
  record_grant(store, catalog, link.id, {stream.made.number, agenda_.openings.at(link.id)});
  if (agenda_.blind.contains(link.id)) stream.complete_from = stream.made.number;
}

}  // namespace packmule
