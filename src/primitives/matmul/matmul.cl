// Products of matrices. A work-group computes one tile of one product. It walks along the inner
// dimension DEPTH items at a time, and copies those strips of both factors to local memory, where a
// core multiplies them. While it does, the next strips are on their way: into registers, or
// into further buffers if the copies are ASYNCHRONOUS.

// The strides go along the stack, along the rows of the left factor or the columns of the right one,
// and along the inner dimension. A long inner dimension is cut into parts, each with its own product.
#define FACTOR(name)                                                                              \
  global const Item *name, X name##_offset, X name##_stack_stride, X name##_stride,               \
  X name##_inner_stride, X name##_count

#define PRODUCT_AT(row, column)                                                                   \
  (product_offset + result * product_stack_stride + (row) * product_row_stride + (column) * product_column_stride)

// Asynchronous copies run at half speed unless their target starts at a line of the cache.
#define ROOM_ALIGNMENT (ASYNCHRONOUS ? 128 : RUN_BYTES)

// This work-item's share of the i-th round of results. Only a tile at an edge needs the test. The
// remainder by GROUP tells the compiler how small `self` is, so that it can simplify the divisions.
#define STORE_ROWS(is_whole)                                                                      \
  for (uint n = 0; n < OWN_COLUMNS; ++n) {                                                        \
    const uint own = self % GROUP + n * GROUP, from_y = own / RIGHT_SIDE, from_x = own % RIGHT_SIDE; \
    const X row = left_first + ROW(i, from_y), column = right_first + from_x;                     \
    if (is_whole || (row < left_count && column < right_count))                                   \
      store(PRODUCT_AT(row, column), rows[from_y * RESULT_PITCH + from_x]);                       \
  }

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void matmul(FACTOR(left), FACTOR(right), global T* product, X product_offset, X product_stack_stride,
                   X product_row_stride, X product_column_stride, X stack_size, X inner, X part_length MAPS) {
  local Bits room[LOCAL_BYTES / RUN_BYTES] __attribute__((aligned(ROOM_ALIGNMENT)));
  const uint self = get_local_id(0);
  const uint y = self / PATCH % DOWN, x = self / (PATCH * DOWN) * PATCH + self % PATCH;

  // Tiles are numbered down bands of BAND rows, so that those in flight share much of both factors.
  const X tile_rows = (left_count + LEFT_SIDE - 1) / LEFT_SIDE;
  const X tile_columns = (right_count + RIGHT_SIDE - 1) / RIGHT_SIDE;
  const X group = group_id(), result = group / (tile_rows * tile_columns);
  const X tile = group - result * tile_rows * tile_columns;
  const X band = tile / (BAND * tile_columns), within = tile - band * BAND * tile_columns;
  const X height = min((X)BAND, tile_rows - band * BAND);
  const X left_first = (band * BAND + within % height) * LEFT_SIDE;
  const X right_first = within / height * RIGHT_SIDE;

  const X part = result / stack_size, matrix = result - part * stack_size;
  const X left_start = left_offset + matrix * left_stack_stride;
  const X right_start = right_offset + matrix * right_stack_stride;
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
  const X first_end = begin + (end - begin - 1) % DEPTH + 1;
#if ASYNCHRONOUS
  REQUEST(begin, first_end, false, 0)
  FOR_EACH(ahead, BUFFERS - 2) { REQUEST(first_end + ahead * DEPTH, end, true, ahead + 1) }
#if CORE == HALF_TENSORS
  Blocks held = {0};
#endif
  // Each round uses every buffer once. Strips past the end are zeros.
  _Pragma("unroll 1") for (X lead = first_end; lead <= end; lead += BUFFERS * DEPTH) {
    FOR_EACH(turn, BUFFERS) {
      AWAIT(BUFFERS - 2);
      SYNC();
#if CORE == HALF_TENSORS
      multiply_behind(sums, LEFT_STRIP(turn), RIGHT_STRIP(turn), y, x, &held);
#else
      multiply(sums, LEFT_STRIP(turn), RIGHT_STRIP(turn), y, x);
#endif
      // The barrier has also freed the buffer of the turn before.
      REQUEST(lead + (turn + BUFFERS - 2) * DEPTH, end, true, (turn + BUFFERS - 1) % BUFFERS)
    }
  }
#if CORE == HALF_TENSORS
  multiply_blocks(sums, held);
#endif
  AWAIT(0);
#else
  Run left_runs[RUNS(LEFT)], right_runs[RUNS(RIGHT)];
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
#endif

  // The sums leave through local memory, one of each work-item's rows at a time. So the stores
  // coalesce whatever the core, and a fused map is compiled a few times rather than for every sum.
  local T* const rows = (local T*)room;
  _Pragma("unroll 1") for (uint i = 0; i < OWN_ROWS; ++i) {
    barrier(CLK_LOCAL_MEM_FENCE | (SUBTRACTS ? CLK_GLOBAL_MEM_FENCE : 0));
    FOR_EACH(own, OWN_ROWS) {
      if (own == i) FOR_EACH(j, OWN_COLUMNS) rows[y * RESULT_PITCH + COLUMN(j, x)] = sums[own][j];
    }
    SYNC();
    if (left_first + LEFT_SIDE <= left_count && right_first + RIGHT_SIDE <= right_count) {
      _Pragma("unroll 4") STORE_ROWS(true)
    } else {
      _Pragma("unroll 1") STORE_ROWS(false)
    }
  }
}
