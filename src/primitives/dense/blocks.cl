// Copies, scaling and triangular solves for the blocked algorithms.

// A work-group walks a tile of TILE by TILE items, in patches of 4 rows and 8 columns. So its
// accesses fill whole sectors, whichever way a matrix lies in memory.
#define FIND_TILE(rows, columns)                                                                  \
  const X tile_columns = (columns + TILE - 1) / TILE, tiles = (rows + TILE - 1) / TILE * tile_columns; \
  const X matrix = group_id() / tiles, tile = group_id() - matrix * tiles;                        \
  const X top = tile / tile_columns * TILE, left = tile % tile_columns * TILE
#define FOR_TILE(i, j, rows, columns)                                                             \
  for (X at = get_local_id(0), i, j; at < TILE * TILE; at += GROUP)                               \
    if (i = top + at / 8 % TILE, j = left + at / (8 * TILE) * 8 + at % 8, i < rows && j < columns)

// The item of a matrix that has the given form. What the form leaves out is never read.
#define FORMED(a, i, j)                                                                           \
  (form == IDENTITY                                     ? (i == j ? ONE : ZERO)                   \
   : (form == LOWER && i < j) || (form == UPPER && i > j) ? ZERO                                  \
   : form != HERMITIAN || i > j                         ? AT(a, i, j)                             \
   : i < j                                              ? conjugate(AT(a, j, i))                  \
                                                        : item_of(REAL(AT(a, i, i))))

// A mark is BIAS plus the exponent of the largest finite item in a column or a matrix, or else 0.
#define BIAS 2048
#define EXPONENT(j) (AT(marks, 0, j) == 0 ? 0 : AT(marks, 0, j) - BIAS)

kernel void measure(MATRICES(from), MATRICES_OF(int, marks), X rows, X columns, X form) {
  local int own_marks[TILE];
  FIND_TILE(rows, columns);
  for (uint k = get_local_id(0); k < TILE; k += GROUP) own_marks[k] = 0;
  SYNC();
  FOR_TILE(i, j, rows, columns) {
    const Item item = FORMED(from, i, j);
    if (is_finite(item) && !is_zero(item)) atomic_max(own_marks + (j - left), BIAS + ilogb(largest_part(item)));
  }
  SYNC();
  for (uint k = get_local_id(0); k < TILE && left + k < columns; k += GROUP)
    atomic_max(&AT(marks, 0, left + k), own_marks[k]);
}

// If there are marks, it divides by their powers of two, or if it `restores`, multiplies.
kernel void copy(MATRICES(from), MATRICES(to), MATRICES_OF(int, marks), X rows, X columns, X form,
                 X restores) {
  FIND_TILE(rows, columns);
  FOR_TILE(i, j, rows, columns) {
    const Item item = FORMED(from, i, j);
    AT(to, i, j) = marks ? ldexp(item, restores ? EXPONENT(j) : -EXPONENT(j)) : item;
  }
}

kernel void restore_values(MATRICES_OF(T, from), MATRICES_OF(T, to), MATRICES_OF(int, marks), X stack_size,
                           X count) {
  FOR_TASKS(task, stack_size * count) {
    const X matrix = task / count, i = task - matrix * count;
    AT(to, i, 0) = ldexp(AT(from, i, 0), EXPONENT(0));
  }
}

// Adds up the parts of a product, in a fixed order. Each item has SIDE work-items.
kernel void add_parts(global const Item* parts, global Item* sums, X count, X part_count) {
  local Item shares[GROUP];
  const uint self = get_local_id(0), width = GROUP / SIDE;
  const X at = group_id() * width + self % width;
  Item sum = ZERO;
  for (X part = self / width; part < part_count && at < count; part += SIDE) sum += parts[part * count + at];
  shares[self] = sum;
  SYNC();
  if (self >= width || at >= count) return;
  for (uint k = 1; k < SIDE; ++k) sum += shares[k * width + self];
  sums[at] = sum;
}

// Forward substitution in place, for a lower triangle of at most SIDE rows. Each work-item has one
// unknown. The diagonal comes apart from the triangle, and `use` says what is done with it.
kernel void substitute(MATRICES(triangle), MATRICES(diagonal), MATRICES(sides), global int* record,
                       X order, X columns, X use, X conjugates) {
  local Item cells[SIDE][SIDE + 1], known[GROUP];
  const uint self = get_local_id(0), i = self % SIDE, width = GROUP / SIDE;
  const X chunks = (columns + width - 1) / width, matrix = group_id() / chunks;
  const X column = (group_id() - matrix * chunks) * width + self / SIDE;
  for (uint j = self / SIDE; j < i && i < order; j += width)
    cells[i][j] = conjugate_if(conjugates, AT(triangle, i, j));
  const bool is_live = i < order && column < columns;
  const Item own = is_live && use != IGNORE ? conjugate_if(conjugates, AT(diagonal, i, 0)) : ONE;
  if (use == DIVIDE && is_zero(own)) report(record, SINGULAR);

  Item rest = is_live ? AT(sides, i, column) : ZERO;
  for (uint k = 0; k < order; ++k) {
    if (i == k) known[self] = use == DIVIDE ? over(rest, own) : use == MULTIPLY ? times(own, rest) : rest;
    SYNC();
    if (is_live && i > k) rest -= times(cells[i][k], known[self - i + k]);
  }
  if (is_live) AT(sides, i, column) = known[self];
}
