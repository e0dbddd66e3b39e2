// What one row's history means for one link. These are rules 3 and 4 of docs/architecture.md, as pure
// functions.
#pragma once

#include "publications/netting.hpp"

namespace packmule {

/// A change to send: the difference between two images of a row.
struct Owed {
  Action action;
  Row from;
  Row to;
};

/// A scan that is cut into several batches keeps its settled rows for the last, and so it does the removal of
/// a row that the child wrote.
enum class Portion { all, changes, settled_rows };

/// How a row stands toward one child.
struct Relation {
  LinkId link;           ///< The child's, if it may have written in this scan.
  bool held = false;     ///< It belonged to the child at the last scan.
  bool belongs = false;  ///< It does now.
  BatchNumber
      last_sent;  ///< The last batch that named it, if the child's own changes may not have seen that.
  Portion portion{};
};

std::optional<Owed> owed_to_child(std::span<const Stretch> history, const Relation& relation);

/// In order: the changes that were not the parent's own, and then a request to settle the row, if it needs
/// one.
/// `purged` is for a table whose deletes stay here: the row's last logged image.
void owed_to_parent(std::span<const Stretch> history, LinkId parent, std::optional<Row> purged,
                    std::vector<Owed>& owed);

/// The images that an apply overwrote or displaced before the parent had been told of them.
void add_overwritten(std::span<const Stretch> history, LinkId parent, Rows& images);

/// Whether it tells the receiver anything, if only these columns travel.
bool says_anything(const Owed& owed, std::span<const ColumnIndex> columns);

/// Adds it as a change with these columns, which start with the key's. `with_old_value` says which of them
/// have their old values sent, and is empty if none has.
void add_change(const Owed& owed, Row key, std::span<const ColumnIndex> columns,
                const std::vector<bool>& with_old_value, Changes& changes);

}  // namespace packmule
