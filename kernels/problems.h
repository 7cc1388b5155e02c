// What each kernel reads and writes. Arrays are row-major and lie on the device that runs the
// kernel. Sizes and ids have been checked by then (see ops/). The equations are in rbm_tf/ops/.
#pragma once

#include <cstdint>
#include <variant>

namespace rbm {

using Index = std::int64_t;
using Id = std::int32_t;

constexpr Index kUnknownSize = -1;
constexpr Id kNoId = -1;
constexpr float kLogZero = -1e9f;  // LOG_ZERO in rbm_tf/ops/log_space.py

struct AttentionInputs {
  Index rows = kUnknownSize;
  Index batch = kUnknownSize;
  Index width = kUnknownSize;
  Index key_size = kUnknownSize;
  Index value_size = kUnknownSize;
  const float* query;   // [rows, key_size]
  const float* keys;    // [batch, width, key_size]
  const float* values;  // [batch, width, value_size]
  const float* weight;  // [key_size]
  const Id* lengths;    // [batch]
  const Id* sentences;  // [rows]
};

struct Attention : AttentionInputs {
  float* log_attention;  // [rows, width]
  float* context;        // [rows, value_size]
};

// Here and below, d_x is the gradient of the loss with respect to x, and has its shape.
struct AttentionGradient : AttentionInputs {
  const float* log_attention;
  const float* d_log_attention;
  const float* d_context;
  float* d_query;
  float* d_keys;
  float* d_values;
  float* d_weight;
  float* d_energies;    // [rows, width] scratch
  float* weight_terms;  // [rows, key_size] scratch: each row's part of d_weight
};

struct LstmInputs {
  Index rows = kUnknownSize;
  Index size = kUnknownSize;
  const float* gates;  // [rows, 4, size]: admit, forget, candidate, output
  const float* cell;   // [rows, size]
};

struct LstmGates : LstmInputs {
  float* new_cell;  // [rows, size]
  float* hidden;    // [rows, size]
};

struct LstmGatesGradient : LstmInputs {
  const float* d_new_cell;
  const float* d_hidden;
  float* d_gates;
  float* d_cell;
};

struct MixtureInputs {
  Index rows = kUnknownSize;
  Index vocabulary = kUnknownSize;
  Index width = kUnknownSize;
  Index extended;              // vocabulary + width
  const float* logits;         // [rows, vocabulary]
  const float* switches;       // [rows]
  const float* log_attention;  // [rows, width]
  const Id* source_ids;        // [rows, width]
};

struct CopyScatter : MixtureInputs {
  float* log_probs;  // [rows, extended]
};

struct CopyScatterGradient : MixtureInputs {
  const float* log_probs;
  const float* d_log_probs;
  float* d_logits;
  float* d_switches;
  float* d_log_attention;
};

struct MixtureTopK : MixtureInputs {
  Index count;
  Id banned;         // or kNoId
  float* log_probs;  // [rows, count]
  Id* ids;           // [rows, count]
  float* mixture;    // [rows, extended] scratch
};

// Each row's mass is summed once, a tile at a time. A draw then bisects the tiles and scans one.
struct Categorical {
  static constexpr Index kTile = 32;
  Index rows = kUnknownSize;
  Index classes = kUnknownSize;
  Index draws = kUnknownSize;
  Index tiles;            // classes / kTile, rounded up
  const float* logits;    // [rows, classes]
  const Id* draw_rows;    // [draws], kNoId for a draw to skip
  const float* uniforms;  // [draws]
  Id* choices;            // [draws], kNoId if skipped, or if the row or the uniform is invalid
  float* peaks;           // [rows] scratch: the largest logit
  double* cumulative;     // [rows, tiles] scratch: the mass up to the end of each tile
};

// Only for a CPU.
struct AddProduct {
  Index rows = kUnknownSize;
  Index depth = kUnknownSize;
  Index columns = kUnknownSize;
  Index start_rows = kUnknownSize;  // 1, or rows
  const float* start;               // [start_rows, columns]
  const float* left;                // [rows, depth]
  const float* right;               // [depth, columns]
  float* sum;                       // [rows, columns]
};

using Problem = std::variant<Attention, AttentionGradient, LstmGates, LstmGatesGradient,
                             CopyScatter, CopyScatterGradient, MixtureTopK, Categorical, AddProduct>;

}  // namespace rbm
