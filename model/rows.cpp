#include "model/rows.hpp"

namespace packmule {

void Arena::clear() {
  blocks_.clear();
  free_ = {};
  size_ = 0;
}

void Arena::grow(size_t needed) {
  const size_t size = std::max(needed, std::clamp<size_t>(size_, 1024, 64 * 1024));
  blocks_.push_back(std::make_unique_for_overwrite<char[]>(size));
  free_ = {blocks_.back().get(), size};
}

void Rows::reset(size_t width, size_t count) {
  width_ = width;
  count_ = count;
  values_.assign(width * count, {});
  arena_.clear();
}

}  // namespace packmule
