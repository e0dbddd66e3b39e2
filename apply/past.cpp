#include "apply/past.hpp"

#include "model/packing.hpp"
#include "publications/netting.hpp"

namespace packmule {

namespace {

/// Unscanned changes are in no batch, so the number is free to say this.
constexpr BatchNumber mark_of_others{1};

}  // namespace

Bytes ChangeIndex::key_for(LinkId link, const Table& table, Row row) {
  key_.clear();
  ByteWriter out(key_);
  pack_key(table.id, table.key(row), out);
  out.fixed(link.value);
  return key_;
}

void ChangeIndex::add(LinkId link, const Table& table, BatchNumber batch, Change change) {
  value_.clear();
  ByteWriter out(value_);
  out.put(batch);
  out.put(change.action);
  out.put(change.after.size());
  pack(change.after, out);
  pack(change.before, out);
  sorter_.add(key_for(link, table, change.after), value_);
}

void ChangeIndex::find(LinkId link, const Table& table, Row row, const Visit& visit) {
  if (!empty())
    sorter_.find(key_for(link, table, row), [&](Bytes, Bytes value) {
      ByteReader in(value);
      const auto batch = in.take<BatchNumber>();
      const auto action = in.take<Action>();
      const auto width = in.take<size_t>();
      const auto values = unpack(in.rest());
      visit(batch, {action, Row(values).first(width), Row(values).subspan(width)});
    });
  if (const auto whole = wholes_.find({link, table.id}); whole != wholes_.end())
    visit(whole->second, {Action::settled, table.key(row)});
}

Past::Past(Transaction& transaction, LinkId link, const std::filesystem::path& spill_folder,
           std::function<void(ChangeIndex&)> read_sent, std::function<void(ChangeIndex&)> read_relayed)
    : transaction_(transaction),
      link_(link),
      spill_folder_(spill_folder),
      read_sent_(std::move(read_sent)),
      read_relayed_(std::move(read_relayed)) {}

void Past::each_sent(const Table& table, Row row, BatchNumber base,
                     const std::function<void(Change)>& visit) {
  if (!sent_) read_sent_(sent_.emplace(spill_folder_));
  sent_->find(link_, table, row, [&](BatchNumber batch, Change change) {
    if (batch > base) visit(change);
  });
}

bool Past::was_erased_by_peer(const Table& table, Row row) {
  if (!relayed_) read_relayed_(relayed_.emplace(spill_folder_));
  bool was_erased = false;
  relayed_->find(link_, table, row, [&](BatchNumber, Change change) {
    was_erased = was_erased || change.action == Action::erase;
  });
  return was_erased;
}

void Past::catch_up() {
  if (unscanned_ && transaction_.log_has_grown()) unscanned_.reset();
}

bool Past::has_unscanned() {
  if (unscanned_) return !unscanned_->empty();
  unscanned_.emplace(spill_folder_);
  Netting netting(spill_folder_);
  transaction_.read_log([&](const LogEntry& entry) { netting.add(entry); });
  netting.each(transaction_, [&](const NetRows& net) {
    std::vector<Value> key_only(net.table->width());
    for (size_t i = 0; i < net.size(); ++i) {
      std::ranges::copy(net.keys[i], key_only.begin());
      const Row now = (*net.now)[i];
      const Action stays = exists(net.was[i]) ? Action::update : Action::insert;
      const bool by_others = std::ranges::any_of(net.stretches(i), [&](const Stretch& stretch) {
        return stretch.arrival.link != link_ && !same(stretch.before, stretch.after);
      });
      unscanned_->add(
          link_, *net.table, by_others ? mark_of_others : BatchNumber(),
          exists(now) ? Change{stays, now, net.was[i]} : Change{Action::erase, key_only, net.was[i]});
    }
  });
  return !unscanned_->empty();
}

void Past::if_changed_by_others(const Table& table, Row row, const std::function<void(Change)>& visit) {
  if (!has_unscanned()) return;
  unscanned_->find(link_, table, row, [&](BatchNumber mark, Change change) {
    if (mark == mark_of_others) visit(change);
  });
}

void Past::if_unscanned(const Table& table, Row row, const std::function<void(Change)>& visit) {
  if (has_unscanned())
    unscanned_->find(link_, table, row, [&](BatchNumber, Change change) { visit(change); });
}

}  // namespace packmule
