// How the kernel in matmul.cl shares out a tile, and copies strips of its factors to local memory.
//
// A strip is copied in runs of RUN items, which lie along the inner dimension if the factor is
// INWARD, and else across it. If the factor is ALIGNED, a run is one vector access.

#define FOR_EACH(k, count) UNROLLED for (uint k = 0; k < (count); ++k)
#define INLINE __attribute__((always_inline)) static

#if CORE == HALF_TENSORS
typedef ushort Item;
INLINE Item item_of(float value) {
  Item bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#else
typedef T Item;
#define item_of
#endif

#if RUN_BYTES == 16
typedef uint4 Bits;
#elif RUN_BYTES == 8
typedef uint2 Bits;
#else
typedef uint Bits;
#endif

#define RUN (RUN_BYTES / (uint)sizeof(Item))
typedef union {
  Bits bits;
  Item items[RUN];
} Run;

#ifdef load0
#define LEFT_ITEM(at) item_of(load0(at))
#elif SUBTRACTS || LEFT_CONJUGATED
#define LEFT_ITEM(at) with_signs_T(left[at], SUBTRACTS, SUBTRACTS != LEFT_CONJUGATED)
#else
#define LEFT_ITEM(at) left[at]
#endif

#ifdef load1
#define RIGHT_ITEM(at) item_of(load1(at))
#elif RIGHT_CONJUGATED
#define RIGHT_ITEM(at) with_signs_T(right[at], false, true)
#else
#define RIGHT_ITEM(at) right[at]
#endif

#ifndef store
#define store(at, value) (product[at] = (value))
#endif

// The work-items stand in a grid of DOWN by ACROSS, and each has OWN_ROWS by OWN_COLUMNS of the
// tile's items. Those come in blocks that are a whole grid apart. A warp fills a patch of the grid,
// so that it reads few distinct items of either strip.
#define DOWN (LEFT_SIDE / OWN_ROWS)
#define ACROSS (RIGHT_SIDE / OWN_COLUMNS)
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#if CORE == SCALARS
#define BLOCK_ROWS LEAST(RUN, OWN_ROWS)
#define BLOCK_COLUMNS LEAST(RUN, OWN_COLUMNS)
#define PATCH LEAST(8, ACROSS)
#else
#define BLOCK_ROWS 1
#define BLOCK_COLUMNS 2
#define PATCH 4
#endif
#define ROW(i, y) (((i) / BLOCK_ROWS * DOWN + (y)) * BLOCK_ROWS + (i) % BLOCK_ROWS)
#define COLUMN(j, x) (((j) / BLOCK_COLUMNS * ACROSS + (x)) * BLOCK_COLUMNS + (j) % BLOCK_COLUMNS)

// The place in a local strip of the item that is k deep in the tile's row or column i. Tensor cores
// take a strip as it lies in memory, and scalar ones want its runs across the inner dimension.
#define STAYS_INWARD(f) (f##_INWARD && CORE != SCALARS)
#define PLACE(f, i, k) (STAYS_INWARD(f) ? place(i, k, f##_PITCH) : place(k, i, f##_PITCH))

// Halves have no room for padding. Instead the runs of a line swap places, so that those of eight
// lines lie in different banks.
INLINE uint place(uint line, uint along, uint pitch) {
  const uint runs = LEAST(pitch / RUN, 8);
  return line * pitch + (CORE == HALF_TENSORS ? along ^ (line * runs / 8 % runs * RUN) : along);
}

// This work-item's runs of a strip. Its r-th starts in row or column .x, and is .y deep.
#define FOR_RUNS(f, r)                                                                            \
  FOR_EACH(r, RUNS(f))                                                                            \
  if (f##_SIDE * DEPTH % (GROUP * RUN) == 0 || (self + r * GROUP) * RUN < f##_SIDE * DEPTH)
#define RUNS(f) ((f##_SIDE * DEPTH / RUN + GROUP - 1) / GROUP)
#define START(f, r) run_start(f##_INWARD, f##_SIDE, self, r)

INLINE uint2 run_start(bool inward, uint side, uint self, uint r) {
  // Both counts are powers of two. Written this way, each run is plainly a constant from the first.
  const uint line = (inward ? DEPTH : side) / RUN, own = self % GROUP;
  const uint along = (own % line + r * GROUP % line) * RUN, across = own / line + r * GROUP / line;
  return inward ? (uint2)(across, along) : (uint2)(along, across);
}

// Past the last row or column a strip repeats earlier items, whose sums are never stored. Unless it
// is `whole`, it holds zeros from `end` on.
#define RUN_ADDRESS(f, name, i, k)                                                                \
  (name + (name##_start + (f##_INWARD ? min(i, name##_count - 1) * name##_stride + k              \
                                      : min(i, name##_count - RUN) + k * name##_inner_stride)))
#define FETCH(f, name, depth, end, whole)                                                         \
  FOR_RUNS(f, r) {                                                                                \
    const X i = name##_first + START(f, r).x, k = (depth) + START(f, r).y;                        \
    name##_runs[r].bits = 0;                                                                      \
    if (f##_ALIGNED) {                                                                            \
      if (whole || k < end) name##_runs[r].bits = *(global const Bits*)RUN_ADDRESS(f, name, i, k); \
    } else FOR_EACH(n, RUN) {                                                                     \
      const X own_i = min(i + (f##_INWARD ? 0 : n), name##_count - 1);                            \
      const X own_k = k + (f##_INWARD ? n : 0);                                                   \
      const X at = name##_start + own_i * name##_stride + own_k * name##_inner_stride;            \
      if (whole || own_k < end) name##_runs[r].items[n] = f##_ITEM(at);                           \
    }                                                                                             \
  }

#define LEFT_STRIP(turn) ((local Item*)room + (turn) * (LEFT_ITEMS + RIGHT_ITEMS))
#define RIGHT_STRIP(turn) (LEFT_STRIP(turn) + LEFT_ITEMS)
#define DEPOSIT(f, name, turn)                                                                    \
  FOR_RUNS(f, r) {                                                                                \
    local Item* const first = f##_STRIP(turn) + PLACE(f, START(f, r).x, START(f, r).y);           \
    if (f##_INWARD == STAYS_INWARD(f)) {                                                          \
      *(local Bits*)first = name##_runs[r].bits;                                                  \
    } else {                                                                                      \
      FOR_EACH(n, RUN) first[n * f##_PITCH] = name##_runs[r].items[n];                            \
    }                                                                                             \
  }

// NVIDIA can copy aligned runs straight to local memory while the kernel goes on. REQUEST starts that
// for both strips, and AWAIT lets only the latest `pending` requests stay in flight. A copy of no
// bytes reads nothing, and leaves zeros.
#define REQUEST_STRIP(f, name, depth, end, whole, turn)                                           \
  FOR_RUNS(f, r) {                                                                                \
    const X i = name##_first + START(f, r).x, k = (depth) + START(f, r).y;                        \
    local Item* const first = f##_STRIP(turn) + PLACE(f, START(f, r).x, START(f, r).y);           \
    const uint bytes = (whole ? (depth) : k) < end ? RUN_BYTES : 0;                               \
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"                                  \
                 :: "r"((uint)(size_t)first), "l"(RUN_ADDRESS(f, name, i, k)), "r"(bytes) : "memory"); \
  }
#define REQUEST(depth, end, whole, turn)                                                          \
  REQUEST_STRIP(LEFT, left, depth, end, whole, turn)                                              \
  REQUEST_STRIP(RIGHT, right, depth, end, whole, turn)                                            \
  asm volatile("cp.async.commit_group;" ::: "memory");
#define AWAIT(pending) asm volatile("cp.async.wait_group %0;" :: "n"(pending) : "memory")

// Each core defines Sum, and multiply(), which adds the product of two strips to a work-item's sums.
#define CORE_PARAMETERS                                                                           \
  Sum sums[OWN_ROWS][OWN_COLUMNS], local const Item *left, local const Item *right, uint y, uint x
