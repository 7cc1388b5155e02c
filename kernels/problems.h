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

struct OnlyForCpu {};

struct AddProduct : OnlyForCpu {
  Index rows = kUnknownSize;
  Index depth = kUnknownSize;
  Index columns = kUnknownSize;
  Index start_rows = kUnknownSize;  // 1, or rows
  const float* start;               // [start_rows, columns]
  const float* left;                // [rows, depth]
  const float* right;               // [depth, columns]
  float* sum;                       // [rows, columns]
};

// In the order of ACTIVATIONS in rbm_tf/ops/int8.py.
enum class Activation { kNone, kRelu, kGelu, kTanhGelu, kSilu, kCount };

// rbm_tf/ops/int8.py lays `right` out, and bounds its values so that short sums fit 16 bits.
struct Int8Product : OnlyForCpu {
  static constexpr Index kPanel = 16;  // columns that lie together
  static constexpr Index kQuad = 4;    // terms of one column that lie together
  static constexpr Index kBlock = 16;  // the depth is padded to a multiple of this
  Index rows = kUnknownSize;
  Index depth = kUnknownSize;
  Index columns = kUnknownSize;
  Index start_rows = kUnknownSize;  // 1, or rows
  Index panels;
  Index padded_depth;
  Activation activation;
  const float* start;        // [start_rows, columns]
  const float* left;         // [rows, depth]
  const std::int8_t* right;  // [panels, padded_depth / kQuad, kPanel, kQuad]
  const float* scales;       // [panels × kPanel] what 1 in each column stands for
  const Id* totals;          // [panels × kPanel] the sum of each column
  float* outputs;            // [rows, columns]
  std::uint8_t* bytes;       // [rows, padded_depth] scratch: `left`, quantised
  float* steps;              // [rows] scratch: what 1 in each row stands for
  Id* zeros;                 // [rows] scratch: the byte that stands for 0
};

struct ChosenProduct : OnlyForCpu {
  Index rows = kUnknownSize;
  Index size = kUnknownSize;
  Index words = kUnknownSize;
  Index count = kUnknownSize;
  const float* left;         // [rows, size]
  const std::int8_t* table;  // [words, size]
  const Id* ids;             // [rows, count] rows of the table
  float* products;           // [rows, count]
};

struct Normalize : OnlyForCpu {
  Index rows = kUnknownSize;
  Index size = kUnknownSize;
  Index bias_size = kUnknownSize;  // `size`, or 0 for a norm with no bias and no mean
  float epsilon;
  const float* inputs;  // [rows, size]
  const float* scale;   // [size]
  const float* bias;    // [bias_size]
  float* outputs;       // [rows, size]
};

struct SoftmaxTopK : OnlyForCpu {
  Index rows = kUnknownSize;
  Index classes = kUnknownSize;
  Index count;
  const float* logits;  // [rows, classes]
  float* log_probs;     // [rows, count]
  Id* ids;              // [rows, count]
};

// An offset is a key's position less the query's, held to ±reach; its row is that plus the reach.
struct CachedAttention : OnlyForCpu {
  Index rows = kUnknownSize;
  Index heads = kUnknownSize;
  Index size = kUnknownSize;            // heads × the size of one
  Index bias_offsets = kUnknownSize;    // 2 × reach + 1
  Index vector_offsets = kUnknownSize;  // 2 × reach + 1, or 0
  Index longest;
  const float* queries;         // [rows, size]
  const float* const* entries;  // each is [2, size]: a word's key, and its value
  const Index* firsts;          // [rows] each query's first entry
  const Index* counts;          // [rows] how many it sees
  const Id* positions;          // [rows]
  const float* offset_biases;   // [bias_offsets, heads]
  const float* offset_vectors;  // [vector_offsets, 2, size]: an offset's key, and its query
  float* mixed;                 // [rows, size]
};

using Problem = std::variant<Attention, AttentionGradient, LstmGates, LstmGatesGradient,
                             CopyScatter, CopyScatterGradient, MixtureTopK, Categorical, AddProduct,
                             Int8Product, ChosenProduct, Normalize, SoftmaxTopK, CachedAttention>;

}  // namespace rbm
