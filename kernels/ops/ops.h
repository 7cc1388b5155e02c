// Each op checks its arguments, makes its outputs and starts its kernels, alike on every device.
// Their inputs and outputs are listed in kernels/tf/definitions.cc.
#pragma once

#include "kernels/ops/call.h"

namespace rbm::ops {

using Op = void (*)(Call&);

void RbmAdditiveAttention(Call& call);
void RbmAdditiveAttentionGrad(Call& call);
void RbmLstmGates(Call& call);
void RbmLstmGatesGrad(Call& call);
void RbmCopyScatter(Call& call);
void RbmCopyScatterGrad(Call& call);
void RbmMixtureTopK(Call& call);
void RbmSampleCategorical(Call& call);
void RbmSampleMixture(Call& call);
void RbmAddProduct(Call& call);
void RbmInt8Product(Call& call);
void RbmChosenProduct(Call& call);
void RbmNormalize(Call& call);
void RbmSoftmaxTopK(Call& call);
void RbmExtendHistory(Call& call);
void RbmCachedAttention(Call& call);

}  // namespace rbm::ops
