#include "kernels/ops/ops.h"

namespace rbm::ops {
namespace {

void ReadInputs(Call& call, LstmInputs& p) {
  Index gates = kUnknownSize;
  p.gates = call.FloatInput("gates", {&p.rows, &gates});
  p.cell = call.FloatInput("cell", {&p.rows, &p.size});
  Require(gates == 4 * p.size, "gates must be four times as wide as cell");
}

}  // namespace

void RbmLstmGates(Call& call) {
  LstmGates p{};
  ReadInputs(call, p);
  p.new_cell = call.FloatOutput({p.rows, p.size});
  p.hidden = call.FloatOutput({p.rows, p.size});
  call.Run(p);
}

void RbmLstmGatesGrad(Call& call) {
  LstmGatesGradient p{};
  ReadInputs(call, p);
  p.d_new_cell = call.FloatInput("d_new_cell", {&p.rows, &p.size});
  p.d_hidden = call.FloatInput("d_hidden", {&p.rows, &p.size});
  p.d_gates = call.FloatOutput({p.rows, 4 * p.size});
  p.d_cell = call.FloatOutput({p.rows, p.size});
  call.Run(p);
}

}  // namespace rbm::ops
