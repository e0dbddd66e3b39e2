#include "publications/checksums.hpp"

#include <bit>
#include <cmath>

#include "model/packing.hpp"
#include "store/fingerprint.hpp"

namespace packmule {

RowHasher::RowHasher(const Table& table, const std::vector<ColumnIndex>& columns, Token seed)
    : key_width_(table.key_width), seed_(seed) {
  for (const ColumnIndex column : columns) sources_.push_back({table.columns[column].kind, column});
}

void RowHasher::add_plain(Row row, size_t from, size_t to) {
  ByteWriter out(plain_);
  for (size_t i = from; i < to; ++i) {
    const auto& [kind, place] = sources_[i];
    const Value value = place ? row[*place] : Value();
    out.put(std::min(value.type(), Type::integer));
    if (value.type() <= Type::null) continue;
    if (value.has_bytes() && (kind == Kind::text || kind == Kind::blob)) {
      out.put(value.bytes());
    } else {
      out.put(plain_form(kind, value));
    }
  }
}

uint32_t RowHasher::range_of(Row row, uint32_t count) {
  plain_.clear();
  add_plain(row, 0, key_width_);
  return static_cast<uint32_t>(seeded_hash(plain_, seed_.value) % count);
}

RowDigest RowHasher::digest(Row row) {
  RowDigest digest{range_of(row, most_ranges)};
  add_plain(row, key_width_, sources_.size());
  exact_.clear();
  ByteWriter out(exact_);
  for (const Source& source : sources_) pack(std::array{source.place ? row[*source.place] : Value()}, out);
  digest.exact = static_cast<uint32_t>(seeded_hash(exact_, seed_.value));
  digest.plain = static_cast<uint32_t>(seeded_hash(plain_, seed_.value) >> 32);
  digest.bytes = exact_.size();
  return digest;
}

std::vector<RangeSums::Sum> RangeSums::gather(uint32_t count) const {
  std::vector<Sum> ranges(count);
  for (const Sum& sum : sums_) {
    Sum& range = ranges[sum.range % count];
    range = {sum.range % count, range.exact + sum.exact, range.plain + sum.plain};
  }
  return ranges;
}

void RangeSums::add(const RowDigest& row) {
  const auto range = static_cast<uint32_t>(row.key % finest_);
  bytes_ += row.bytes;
  if (++rows_ > finest_) {
    sums_[range] = {range, sums_[range].exact + row.exact, sums_[range].plain + row.plain};
    return;
  }
  sums_.push_back({range, row.exact, row.plain});
  if (rows_ == finest_) sums_ = gather(finest_);
}

uint32_t RangeSums::thrifty_count(Aim aim) const {
  const double expected_differences = aim == Aim::check || aim == Aim::repair ? 1 : 32;
  const auto balanced =
      static_cast<uint64_t>(std::sqrt(expected_differences * static_cast<double>(bytes_) / 8));
  const uint64_t no_finer_than_pays = std::min(rows_, bytes_ / 128);
  return static_cast<uint32_t>(
      std::bit_floor(std::clamp<uint64_t>(std::min(balanced, no_finer_than_pays), 1, finest_)));
}

std::string RangeSums::fold(uint32_t count) const {
  std::string bytes;
  ByteWriter out(bytes);
  for (const Sum& sum : gather(count)) out.fixed(uint64_t{sum.exact} << 32 | sum.plain);
  return bytes;
}

std::vector<uint32_t> differing_ranges(Bytes ours, Bytes theirs, bool are_alike) {
  std::vector<uint32_t> differing;
  for (uint32_t range = 0; range < ours.size() / 8; ++range) {
    const size_t half = size_t{range} * 8 + (are_alike ? 0 : 4);
    if (ours.substr(half, 4) != theirs.substr(half, 4)) differing.push_back(range);
  }
  return differing;
}

}  // namespace packmule
