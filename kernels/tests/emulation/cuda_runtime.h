// Just enough of CUDA to run the kernels' own source on a CPU, with a coroutine for each thread.
//
// A thread runs until it has to wait, so a missing barrier shows as a wrong result in one of the
// two thread orders, and a barrier that some thread skips as an error. It says nothing of speed,
// of the GPU's memory model, or of what nvcc makes of the source.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <vector>

#define __device__
#define __global__
#define __shared__ static

struct dim3 {
  explicit dim3(unsigned x = 0) : x(x) {}
  unsigned x;
};
inline dim3 threadIdx, blockIdx;

namespace emulation {

constexpr unsigned kLanes = 32;
constexpr unsigned kMostThreads = 1024;

struct Barrier {
  unsigned arrived = 0;
  unsigned round = 0;
};

struct Thread {
  ucontext_t context;
  std::vector<char> stack;
  const Barrier* waiting_at;
  unsigned waiting_round;
  bool is_done;
  std::uint64_t offered;  // to the rest of its warp
};

inline bool is_backwards = false;
inline unsigned block_size;
inline Thread threads[kMostThreads];
inline Barrier block_barrier, warp_barriers[kMostThreads / kLanes];
inline ucontext_t scheduler;
inline std::function<void()> kernel_call;

inline void Wait(Barrier& barrier, unsigned parties) {
  Thread& self = threads[threadIdx.x];
  self.waiting_at = &barrier;
  self.waiting_round = barrier.round;
  if (++barrier.arrived == parties) barrier = {0, barrier.round + 1};
  swapcontext(&self.context, &scheduler);
}

// Offers a value to the warp, and returns what `read` makes of the warp's threads.
template <class T, class Read>
auto Exchange(T value, Read read) {
  Barrier& barrier = warp_barriers[threadIdx.x / kLanes];
  std::memcpy(&threads[threadIdx.x].offered, &value, sizeof(T));
  Wait(barrier, kLanes);
  const auto result = read(threads + threadIdx.x / kLanes * kLanes);
  Wait(barrier, kLanes);
  return result;
}

inline void Start(Thread& thread) {
  thread.stack.resize(1 << 16);
  thread.waiting_at = nullptr;
  thread.is_done = false;
  getcontext(&thread.context);
  thread.context.uc_stack = {};
  thread.context.uc_stack.ss_sp = thread.stack.data();
  thread.context.uc_stack.ss_size = thread.stack.size();
  thread.context.uc_link = &scheduler;
  void (*const body)() = [] {
    kernel_call();
    threads[threadIdx.x].is_done = true;
  };
  makecontext(&thread.context, body, 0);
}

// Always resumes the first thread that can go on, so one warp gets as far ahead as it may.
// False if the block deadlocks.
inline bool RunBlock() {
  for (unsigned i = 0; i < block_size; ++i) Start(threads[i]);
  for (unsigned turn = 0; turn < block_size;) {
    threadIdx.x = is_backwards ? block_size - 1 - turn : turn;
    Thread& thread = threads[threadIdx.x];
    if (thread.is_done || (thread.waiting_at && thread.waiting_at->round == thread.waiting_round)) {
      ++turn;
    } else {
      swapcontext(&scheduler, &thread.context);
      turn = 0;
    }
  }
  for (unsigned i = 0; i < block_size; ++i) {
    if (!threads[i].is_done) return false;
  }
  return true;
}

}  // namespace emulation

inline void __syncthreads() { emulation::Wait(emulation::block_barrier, emulation::block_size); }

template <class T>
T __shfl_xor_sync(unsigned, T value, int step) {
  return emulation::Exchange(value, [&](const emulation::Thread* warp) {
    std::memcpy(&value, &warp[threadIdx.x % emulation::kLanes ^ step].offered, sizeof(T));
    return value;
  });
}

inline unsigned __ballot_sync(unsigned, bool vote) {
  return emulation::Exchange(std::uint64_t{vote}, [](const emulation::Thread* warp) {
    unsigned votes = 0;
    for (unsigned lane = 0; lane < emulation::kLanes; ++lane) votes |= warp[lane].offered << lane;
    return votes;
  });
}

inline int __ffs(int bits) { return __builtin_ffs(bits); }

inline unsigned __float_as_uint(float value) {
  unsigned bits;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits;
}

using cudaStream_t = struct CUstream_st*;
enum cudaError_t { cudaSuccess, cudaErrorLaunchTimeout };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };

inline const char* cudaGetErrorString(cudaError_t) { return "a barrier was never passed"; }
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }

inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind,
                                   cudaStream_t) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

template <class P>
cudaError_t cudaLaunchKernel(void (*kernel)(P), dim3 grid, dim3 block, void** arguments, size_t,
                             cudaStream_t) {
  emulation::block_size = block.x;
  emulation::kernel_call = [&] { kernel(*static_cast<P*>(arguments[0])); };
  for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x) {
    if (!emulation::RunBlock()) return cudaErrorLaunchTimeout;
  }
  return cudaSuccess;
}
