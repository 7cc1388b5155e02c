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

void RbmInt8Product(Call& call) {
  Int8Product p{};
  p.start = call.FloatInput("start", {&p.start_rows, &p.columns});
  p.left = call.FloatInput("left", {&p.rows, &p.depth});
  Require(p.start_rows == 1 || p.start_rows == p.rows,
          "start must have shape [1, columns] or [rows, columns]");
  Require(p.depth > 0 && p.depth <= 1 << 16, "left must have from 1 to 65,536 columns");
  Index panel = p.kPanel, quad = p.kQuad;
  p.panels = (p.columns + panel - 1) / panel;
  p.padded_depth = (p.depth + p.kBlock - 1) / p.kBlock * p.kBlock;
  Index quads = p.padded_depth / quad, padded_columns = p.panels * panel;
  p.right = call.ByteInput("right", {&p.panels, &quads, &panel, &quad});
  p.scales = call.FloatInput("scales", {&padded_columns});
  p.totals = call.IdInput("totals", {&padded_columns}).data;
  const Index last_activation = static_cast<Index>(Activation::kCount) - 1;
  p.activation = Activation{*call.IdInput("activation", {}).Within(0, last_activation).data};
  p.outputs = call.FloatOutput({p.rows, p.columns});
  p.bytes = call.Scratch<std::uint8_t>(p.rows * p.padded_depth);
  p.steps = call.Scratch<float>(p.rows);
  p.zeros = call.Scratch<Id>(p.rows);
  call.Run(p);
}

void RbmChosenProduct(Call& call) {
  ChosenProduct p{};
  p.left = call.FloatInput("left", {&p.rows, &p.size});
  p.table = call.ByteInput("table", {&p.words, &p.size});
  p.ids = call.IdInput("ids", {&p.rows, &p.count}).Within(0, p.words - 1).data;
  p.products = call.FloatOutput({p.rows, p.count});
  call.Run(p);
}

}  // namespace rbm::ops
