// The kernels on 128-bit vectors, which the compiler maps to SSE2, NEON or plain scalars.
#define RBM_ISA portable
#define RBM_LANES 4
#include "kernels/cpu/kernels.h"

rbm::cpu::Runner rbm::cpu::Portable() { return portable::Run; }
