#include "kernels/ops/ops.h"

namespace rbm::ops {

void RbmAddProduct(Call& call) {
  AddProduct p{};
  p.start = call.FloatInput("start", {&p.start_rows, &p.columns});
  p.left = call.FloatInput("left", {&p.rows, &p.depth});
  p.right = call.FloatInput("right", {&p.depth, &p.columns});
  Require(p.start_rows == 1 || p.start_rows == p.rows,
          "start must have shape [1, columns] or [rows, columns]");
  Require(p.depth > 0, "left must have at least one column");
  p.sum = call.FloatOutput({p.rows, p.columns});
  call.Run(p);
}

}  // namespace rbm::ops
