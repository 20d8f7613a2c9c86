// Multiplies two strips with NVIDIA's tensor cores.

// A warp has 8 by 4 places of the grid. So each of a work-item's rows, with each of its pairs of
// columns, is part of a block of 8 by 8 that is all the warp's. These give where the blocks start.
#define BLOCK_ROW(i) ROW(i, y / 8 * 8)
#define BLOCK_COLUMN(j) COLUMN(j, x / 4 * 4)
#define FOR_PAIRS(k, count) UNROLLED for (uint k = 0; k < (count); k += 2)
#define FOUR_SUMS(kind) kind(sums[i][j]), kind(sums[i][j + 1]), kind(sums[i + 1][j]), kind(sums[i + 1][j + 1])

#if CORE == HALF_TENSORS

typedef float Sum;

// Loads four blocks of 8 by 8. Each eight work-items of the warp name the lines of one block.
#define LOAD_BLOCKS(f, strip, blocks, i, k)                                                       \
  if (f##_INWARD) {                                                                               \
    LDMATRIX("", blocks, strip + PLACE(f, (i) + lane % 8, k));                                    \
  } else {                                                                                        \
    LDMATRIX(".trans", blocks, strip + PLACE(f, i, (k) + lane % 8));                              \
  }
#define LDMATRIX(form, blocks, line)                                                              \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];"         \
               : "=r"(blocks[0]), "=r"(blocks[1]), "=r"(blocks[2]), "=r"(blocks[3])               \
               : "r"((uint)(size_t)(line)) : "memory")

// A work-item's registers for 16 steps along the inner dimension.
typedef struct {
  uint a[OWN_ROWS / 2][4], b[OWN_COLUMNS / 4][4];
} Blocks;

INLINE Blocks load_blocks(local const Item* left, local const Item* right, uint y, uint x, uint k) {
  const uint lane = y % 8 * 4 + x % 4;
  Blocks blocks;
  FOR_PAIRS(i, OWN_ROWS) {
    LOAD_BLOCKS(LEFT, left, blocks.a[i / 2], BLOCK_ROW(i) + lane / 8 % 2 * DOWN, k + lane / 16 * 8)
  }
  FOR_EACH(n, OWN_COLUMNS / 4) {
    LOAD_BLOCKS(RIGHT, right, blocks.b[n], BLOCK_COLUMN(4 * n) + lane / 16 * 2 * ACROSS, k + lane / 8 % 2 * 8)
  }
  return blocks;
}

INLINE void multiply_blocks(Sum sums[OWN_ROWS][OWN_COLUMNS], Blocks blocks) {
  FOR_PAIRS(i, OWN_ROWS) FOR_PAIRS(j, OWN_COLUMNS) {
    const uint *const a = blocks.a[i / 2], *const b = blocks.b[j / 4] + j % 4;
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : FOUR_SUMS("+f") : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  }
}

INLINE void multiply(CORE_PARAMETERS) {
  FOR_EACH(step, DEPTH / 16) multiply_blocks(sums, load_blocks(left, right, y, x, step * 16));
}

// Multiplies each set of blocks while the next one loads, so that the cores never wait. The last
// set stays in `held`.
INLINE void multiply_behind(CORE_PARAMETERS, Blocks* held) {
  FOR_EACH(step, DEPTH / 16) {
    const Blocks next = load_blocks(left, right, y, x, step * 16);
    multiply_blocks(sums, *held);
    *held = next;
  }
}

#else

typedef double Sum;

INLINE void multiply(CORE_PARAMETERS) {
  FOR_EACH(step, DEPTH / 4) {
    const uint k = step * 4 + x % 4;
    double a[OWN_ROWS];
    FOR_EACH(i, OWN_ROWS) a[i] = left[PLACE(LEFT, ROW(i, y), k)];
    FOR_PAIRS(j, OWN_COLUMNS) {
      const double b = right[PLACE(RIGHT, BLOCK_COLUMN(j) + y % 8, k)];
#if CORE == TALL_DOUBLE_TENSORS
      FOR_PAIRS(i, OWN_ROWS) {
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
            " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : FOUR_SUMS("+d") : "d"(a[i]), "d"(a[i + 1]), "d"(b));
      }
#else
      FOR_EACH(i, OWN_ROWS) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[i][j]), "+d"(sums[i][j + 1]) : "d"(a[i]), "d"(b));
      }
#endif
    }
  }
}

#endif
