// Products of matrices. A work-group computes one tile of one product. It walks along the inner
// dimension DEPTH items at a time, and copies those strips of both factors to local memory, where a
// core multiplies them. While it does, the next strips are on their way into registers.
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

// Each core defines Sum, and multiply(), which adds the product of two strips to a work-item's sums.
#define CORE_PARAMETERS                                                                           \
  Sum sums[OWN_ROWS][OWN_COLUMNS], local const Item *left, local const Item *right, uint y, uint x

#if CORE == SCALARS

typedef T Sum;

INLINE void read_block(Item* items, local const Item* first, uint count) {
  if (count == RUN) {
    const Run run = {*(local const Bits*)first};
    FOR_EACH(n, RUN) items[n] = run.items[n];
  } else {
    FOR_EACH(n, count) items[n] = first[n];
  }
}

INLINE void multiply(CORE_PARAMETERS) {
  FOR_EACH(k, DEPTH) {
    Item a[OWN_ROWS], b[OWN_COLUMNS];
    FOR_EACH(block, OWN_ROWS / BLOCK_ROWS) {
      const uint i = block * BLOCK_ROWS;
      read_block(a + i, left + PLACE(LEFT, ROW(i, y), k), BLOCK_ROWS);
    }
    FOR_EACH(block, OWN_COLUMNS / BLOCK_COLUMNS) {
      const uint j = block * BLOCK_COLUMNS;
      read_block(b + j, right + PLACE(RIGHT, COLUMN(j, x), k), BLOCK_COLUMNS);
    }
    FOR_EACH(i, OWN_ROWS) {
      FOR_EACH(j, OWN_COLUMNS) sums[i][j] = multiply_add_T(a[i], b[j], sums[i][j]);
    }
  }
}

#else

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

INLINE void multiply(CORE_PARAMETERS) {
  const uint lane = y % 8 * 4 + x % 4;
  FOR_EACH(step, DEPTH / 32) {
    uint b[OWN_COLUMNS / 2][4];
    FOR_PAIRS(j, OWN_COLUMNS) LOAD_BLOCKS(RIGHT, right, b[j / 2], BLOCK_COLUMN(j), step * 32 + lane / 8 * 8)
    FOR_PAIRS(k, 4) FOR_PAIRS(i, OWN_ROWS) {
      uint a[4];
      LOAD_BLOCKS(LEFT, left, a, BLOCK_ROW(i) + lane / 8 % 2 * DOWN, step * 32 + (k + lane / 16) * 8)
      FOR_PAIRS(j, OWN_COLUMNS) {
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
            " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : FOUR_SUMS("+f")
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[j / 2][k]), "r"(b[j / 2][k + 1]));
      }
    }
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
#endif

// The strides go along the batch, along the rows of the left factor or the columns of the right one,
// and along the inner dimension. A long inner dimension is cut into parts, each with its own product.
#define FACTOR(name)                                                                              \
  global const Item *name, X name##_offset, X name##_batch_stride, X name##_stride,               \
  X name##_inner_stride, X name##_count

#define PRODUCT_AT(row, column)                                                                   \
  (product_offset + result * product_batch_stride + (row) * product_row_stride + (column) * product_column_stride)

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void matmul(FACTOR(left), FACTOR(right), global T* product, X product_offset, X product_batch_stride,
                   X product_row_stride, X product_column_stride, X batch, X inner, X part_length MAPS) {
  local Bits room[LOCAL_BYTES / RUN_BYTES];
  const uint self = get_local_id(0);
  const uint y = self / PATCH % DOWN, x = self / (PATCH * DOWN) * PATCH + self % PATCH;

  // Tiles are numbered down bands of BAND rows, so that those in flight share much of both factors.
  const X tile_rows = (left_count + LEFT_SIDE - 1) / LEFT_SIDE;
  const X tile_columns = (right_count + RIGHT_SIDE - 1) / RIGHT_SIDE;
  const X group = get_group_id(0), result = group / (tile_rows * tile_columns);
  const X tile = group - result * tile_rows * tile_columns;
  const X band = tile / (BAND * tile_columns), within = tile - band * BAND * tile_columns;
  const X height = min((X)BAND, tile_rows - band * BAND);
  const X left_first = (band * BAND + within % height) * LEFT_SIDE;
  const X right_first = within / height * RIGHT_SIDE;

  const X part = result / batch, matrix = result - part * batch;
  const X left_start = left_offset + matrix * left_batch_stride;
  const X right_start = right_offset + matrix * right_batch_stride;
  const X begin = part * part_length, end = min(inner, begin + part_length);

  Sum sums[OWN_ROWS][OWN_COLUMNS];
  const Sum zero = {0};
  FOR_EACH(i, OWN_ROWS) FOR_EACH(j, OWN_COLUMNS) sums[i][j] = zero;
#if SUBTRACTS
  FOR_EACH(i, OWN_ROWS) FOR_EACH(j, OWN_COLUMNS) {
    const X row = left_first + ROW(i, y), column = right_first + COLUMN(j, x);
    if (row < left_count && column < right_count) sums[i][j] = product[PRODUCT_AT(row, column)];
  }
#endif

  // The first strip takes what does not fill a whole one, so that the loop has nothing to test.
  Run left_runs[RUNS(LEFT)], right_runs[RUNS(RIGHT)];
  const X first_end = begin + (end - begin - 1) % DEPTH + 1;
  FETCH(LEFT, left, begin, first_end, false)
  FETCH(RIGHT, right, begin, first_end, false)
  for (X next = first_end, turn = 0; next <= end; next += DEPTH, turn = BUFFERS - 1 - turn) {
    DEPOSIT(LEFT, left, turn)
    DEPOSIT(RIGHT, right, turn)
    SYNC();
    if (next < end) {
      FETCH(LEFT, left, next, end, true)
      FETCH(RIGHT, right, next, end, true)
    }
    multiply(sums, LEFT_STRIP(turn), RIGHT_STRIP(turn), y, x);
    if (BUFFERS == 1) SYNC();
  }

  // The sums leave through local memory, one of each work-item's rows at a time. So the stores
  // coalesce whatever the core, and a fused map is compiled a few times rather than for every sum.
  local T* const rows = (local T*)room;
  _Pragma("unroll 1") for (uint i = 0; i < OWN_ROWS; ++i) {
    barrier(CLK_LOCAL_MEM_FENCE | (SUBTRACTS ? CLK_GLOBAL_MEM_FENCE : 0));
    FOR_EACH(own, OWN_ROWS) {
      if (own == i) FOR_EACH(j, OWN_COLUMNS) rows[y * RESULT_PITCH + COLUMN(j, x)] = sums[own][j];
    }
    SYNC();
    _Pragma("unroll 4") for (uint n = 0; n < OWN_COLUMNS; ++n) {
      const uint from_y = (self + n * GROUP) / RIGHT_SIDE, from_x = (self + n * GROUP) % RIGHT_SIDE;
      const X row = left_first + ROW(i, from_y), column = right_first + from_x;
      if (row < left_count && column < right_count)
        store(PRODUCT_AT(row, column), rows[from_y * RESULT_PITCH + from_x]);
    }
  }
}
