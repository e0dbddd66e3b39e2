// To settle a row, each end must know what it sent of that row which the other may not have seen. No index of
// that is kept, since the batches themselves are, until nothing can cross them. They are read again when a
// peer's change needs it, so sending costs nothing extra, however many links share a body.
#pragma once

#include "apply/past.hpp"
#include "links/body_reader.hpp"
#include "links/mapping.hpp"

namespace packmule {

enum class Detail { keys, whole_changes };

using TableOf = std::function<const Table&(TableId)>;

/// Adds the changes of bodies to an index, for the tables that `mappings` has.
class BodyIndexer {
 public:
  BodyIndexer(LinkId link, const Mappings& mappings, const TableOf& table_of, Detail detail,
              ChangeIndex& index)
      : link_(link), mappings_(mappings), table_of_(table_of), detail_(detail), index_(index) {}

  /// The reader's present chunk. If the batch `is_freed`, a removal in it no longer shows whose the row was.
  void add(BodyReader& body, BatchNumber batch, bool is_freed = false);

 private:
  LinkId link_;
  const Mappings& mappings_;
  const TableOf& table_of_;
  Detail detail_;
  ChangeIndex& index_;
  ChangeChunk chunk_;
  bool is_in_whole_ = false;
  bool is_in_ranges_ = false;
};

/// How far back a base may reach. No honest batch has one that is freed, and a dishonest one must gain
/// nothing by it. But a restored child has missed whatever came after its backup.
enum class Lookback { unfreed, all_kept };

/// Adds the changes of a link's batches after `base`.
void index_sent(const StoreReader& store, LinkId link, BatchNumber base, const Mappings& mappings,
                const TableOf& table_of, Detail detail, ChangeIndex& index,
                Lookback lookback = Lookback::unfreed);

}  // namespace packmule
