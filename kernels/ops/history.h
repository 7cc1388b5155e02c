// The keys and values that a row of a decoder may attend to.
//
// Rows that share a prefix share its links, so to reorder a beam copies no entry, and a prefix
// that no row has any more is freed.
#pragma once

#include <memory>
#include <vector>

#include "kernels/problems.h"

namespace rbm::ops {

struct Link;
using History = std::shared_ptr<const Link>;  // null when it is empty

struct Link {
  History earlier;
  Index length;               // entries in the whole history
  Index entry_size;           // the same in every link
  std::vector<float> newest;  // [entries in this link, entry_size]
};

inline Index Length(const History& history) { return history ? history->length : 0; }

inline History Extended(const History& earlier, const float* entries, Index count, Index size) {
  if (count == 0) return earlier;
  return std::make_shared<const Link>(
      Link{earlier, Length(earlier) + count, size, {entries, entries + count * size}});
}

}  // namespace rbm::ops
