#include "tests/simulator/promises.hpp"

#include "agent/inspecting.hpp"
#include "delivery/outbox.hpp"

namespace packmule::test {
namespace {

void check_message(Member& child, Bytes message) {
  Site& sender = *child.parent->site;
  ByteReader in(message);
  const Envelope envelope = read_envelope(in);
  if (envelope.way != Way::down) return;
  const Link link = Links::get(sender.store().read(), envelope.link).value();
  const auto definition = [](BatchNumber, const Table& table) {
    expect(!table.find("secret"), "a hidden column leaks");
  };
  const auto change = [&](BatchNumber, const Table& table, Change sent) {
    const auto owner = table.find("owner");
    const Value value = owner ? sent.after[*owner] : Value();
    expect(!value.present() || child.owners.contains(static_cast<int>(value.as_integer())),
           "a row leaks to " + child.name);
    expect(table.name != "item" || sent.after[0].as_integer() <= Business::first_hidden_item,
           "a key leaks to " + child.name);
  };
  read_changes(sender, Opener().open(link, envelope, message), {definition, change});
}

void check_convergence(Member& child, const Business& business) {
  const auto owned = fmt::format(" WHERE owner IN ({})", child.owner_list());
  for (const auto& [query, filter] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT id, owner, state, a, b, z, stamp, u FROM item",
            owned + (business.filters_on_state ? " AND state = 0" : "")},
           {"SELECT * FROM line", owned},
           {"SELECT * FROM account", ""},
           {"SELECT * FROM event", ""}}) {
    expect_same(child.sql.rows(query + " ORDER BY id"),
                child.parent->sql.rows(query + filter + " ORDER BY id"), child.name + " diverges");
  }
}

void check_exactly_once(Member& at, const Business& business) {
  Lines balances;
  for (const int64_t balance : business.balances) balances.push_back(std::to_string(balance));
  expect_same(at.sql.rows("SELECT balance FROM account ORDER BY id"), balances,
              at.name + " miscounts increments");
  const auto counts = fmt::format("{0}|{0}", business.events);
  expect_same(at.sql.rows("SELECT count(*), count(DISTINCT mark) FROM event"), {counts},
              at.name + " miscounts events");
  expect_same(at.sql.rows("SELECT count(*), count(DISTINCT mark) FROM audit"), {counts},
              at.name + " miscounts the effects of events");
}

void check_nothing_lost(Fleet& fleet, const Business& business) {
  std::set<int> accounted = business.superseded;
  accounted.merge(marks_at(fleet.root()));
  for (Member& member : fleet.members) {
    member.site->database().read_conflicts([&](const Conflict& conflict) {
      expect(conflict.table != "event", "generated keys collide");
      for (size_t i = 0; i < conflict.lost.size(); ++i) {
        if (conflict.columns[i] == "a" || conflict.columns[i] == "b")
          accounted.insert(static_cast<int>(conflict.lost[i].as_integer()));
      }
    });
  }
  for (const int mark : business.written)
    expect(accounted.contains(mark), fmt::format("the value {} is lost in silence", mark));
}

int64_t changes_in_log(Member& at) {
  if (at.sql.engine() == Engine::sqlite) return at.sql.number("SELECT count(*) FROM packmule_log");
  return at.sql.number(R"(
    SELECT count(*) FROM pg_logical_slot_peek_binary_changes(
      (SELECT slot_name FROM pg_replication_slots WHERE database = current_database()), NULL, NULL,
      'proto_version', '1', 'publication_names', 'packmule')
    WHERE chr(get_byte(data, 0)) IN ('I', 'U', 'D', 'T'))");
}

}  // namespace

void check_nothing_is_left(Member& at) {
  expect(changes_in_log(at) == 0, at.name + " keeps its log");
  const auto store = at.site->store().read();
  for (const ShelfName shelf : {ShelfName::made_batches, ShelfName::body_users, ShelfName::flights,
                                ShelfName::arriving_batches, ShelfName::arriving_bytes}) {
    const auto prefix = store_key(shelf);
    store.walk(prefix, prefix, [&](StoreReader::Entry) -> bool {
      throw Broken(fmt::format("{} never frees its shelf {}", at.name, prefix));
    });
  }
}

void watch(Fleet& fleet) {
  fleet.after_pass = [](Member& at, bool) {
    expect(at.sql.number("SELECT sum(balance) FROM account") == 0, at.name + " sees part of a transfer");
    expect(at.sql.number(fmt::format("SELECT coalesce(sum(mark), 0) FROM event WHERE abs(mark) > {}",
                                     Business::first_paired_mark)) == 0,
           at.name + " sees part of a long transaction");
  };
  fleet.carrier.tap = [&fleet](const std::string& to, Bytes message) {
    Member& recipient = *std::ranges::find(fleet.members, to, &Member::name);
    if (recipient.parent != nullptr) check_message(recipient, message);
  };
}

void check_outcome(Fleet& fleet, const Business& business) {
  for (Member& member : fleet.members) {
    if (member.parent != nullptr) check_convergence(member, business);
    check_exactly_once(member, business);
    check_nothing_is_left(member);
  }
  check_nothing_lost(fleet, business);
  Sql& root = fleet.root().sql;
  expect_same(root.rows("SELECT id FROM line WHERE item NOT IN (SELECT id FROM item)"), {},
              "the root has orphans");
  expect_same(root.rows(fmt::format("SELECT id, owner, a FROM item WHERE id >= {} ORDER BY id",
                                    Business::first_hidden_item)),
              {"100|9|NULL", "101|9|NULL"}, "a child changed what is not its own");
}

size_t count_conflicts(Fleet& fleet) {
  size_t count = 0;
  for (Member& member : fleet.members) {
    for (const auto& [link, conflicts] : member.site->database().count_conflicts()) count += conflicts;
  }
  return count;
}

BatchNumber batches_made(Member& from, const Member& to) {
  const LinkId link = from.site->link_named(to.name).id;
  return stream_of(from.site->store().read(), link).made.number;
}

}  // namespace packmule::test
