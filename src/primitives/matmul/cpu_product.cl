// Products of real matrices on a CPU. A task has some rows of one panel of a product's columns. It copies
// that panel of the right factor to its stack, DEPTH rows at a time, and multiplies ROWS rows of the left
// factor by the copy, with their sums in registers. A long inner dimension is cut into parts, each with its
// own product.

#pragma OPENCL FP_CONTRACT ON

#define FOR_EACH(k, count) _Pragma("unroll") for (uint k = 0; k < (count); ++k)
#define INLINE __attribute__((always_inline)) static

#if BITS == 32
typedef float16 Vector;
#else
typedef double8 Vector;
#endif
typedef struct __attribute__((packed)) { Vector value; } Unaligned;
#define LANES (uint)(sizeof(Vector) / sizeof(T))
#define VECTORS (PANEL / LANES)

// Only AVX-512 has the registers for the sums of a whole panel. The order of each sum is the same either way.
#ifdef __AVX512F__
#define AT_ONCE VECTORS
#else
#define AT_ONCE 1
#endif

typedef union {
  Vector vectors[VECTORS];
  T items[PANEL];
} Line;

typedef struct {
  global const T* first;
  long row_stride, column_stride;
} Matrix;

static void copy_panel(Line* panel, Matrix right, uint depth, uint width) {
  if (right.column_stride == 1 && width == PANEL) {
    for (uint k = 0; k < depth; ++k) {
      global const Unaligned* const row = (global const Unaligned*)(right.first + k * right.row_stride);
      FOR_EACH(v, VECTORS) panel[k].vectors[v] = row[v].value;
    }
    return;
  }
  for (uint k = 0; k < depth && width < PANEL; ++k) FOR_EACH(v, VECTORS) panel[k].vectors[v] = 0;
  for (uint j = 0; j < width; ++j) {
    for (uint k = 0; k < depth; ++k) panel[k].items[j] = right.first[k * right.row_stride + j * right.column_stride];
  }
}

// Takes `count` vectors of the panel, from number `from` on. Past its `height`, the last row repeats.
INLINE void multiply(global T* product, long stride, bool adds, Matrix left, const Line* panel, uint height,
                     uint depth, uint width, uint from, const uint count) {
  global const T* rows[ROWS];
  FOR_EACH(i, ROWS) rows[i] = left.first + min(i, height - 1) * left.row_stride;
  Vector sums[ROWS][AT_ONCE] = {0};
  for (long k = 0, at = 0; k < depth; ++k, at += left.column_stride) {
    FOR_EACH(i, ROWS) FOR_EACH(v, count) sums[i][v] += rows[i][at] * panel[k].vectors[from + v];
  }
  FOR_EACH(i, ROWS) FOR_EACH(v, count) {
    if (i >= height) continue;
    const uint first = (from + v) * LANES;
    global T* const run = product + i * stride + first;
    if (first + LANES <= width) {
      ((global Unaligned*)run)->value = adds ? ((global Unaligned*)run)->value + sums[i][v] : sums[i][v];
    } else if (count == 1) {
      const Line rest = {{sums[i][v]}};
      for (uint j = 0; first + j < width; ++j) run[j] = adds ? run[j] + rest.items[j] : rest.items[j];
    }
  }
}

// Strides may be negative, and then come as the unsigned numbers that wrap to them.
#define FACTOR(name) global const T *name, X name##_offset, X name##_stack_stride, X name##_row_stride, X name##_column_stride
#define FROM(name, i, j)                                                                          \
  ((Matrix){name + (X)(name##_offset + matrix * name##_stack_stride + (i) * name##_row_stride + (j) * name##_column_stride), \
            (Y)name##_row_stride, (Y)name##_column_stride})

kernel void matmul(FACTOR(left), FACTOR(right), global T* product, X stack_size, X rows, X inner, X columns,
                   X band_rows, X part_length) {
  const X panels = (columns + PANEL - 1) / PANEL, bands = (rows + band_rows - 1) / band_rows;
  Line panel[DEPTH];
  FOR_TASKS(task, (inner + part_length - 1) / part_length * stack_size * bands * panels) {
    const X result = task / panels / bands, top = task / panels % bands * band_rows, column = task % panels * PANEL;
    const X matrix = result % stack_size, begin = result / stack_size * part_length, end = min(inner, begin + part_length);
    const uint width = min(columns - column, (X)PANEL);
    for (X k = begin; k < end; k += DEPTH) {
      const uint depth = min(end - k, (X)DEPTH);
      copy_panel(panel, FROM(right, k, column), depth, width);
      for (X i = top; i < min(top + band_rows, rows); i += ROWS) {
        global T* const target = product + (result * rows + i) * columns + column;
        const uint height = min(rows - i, (X)ROWS);
        if (AT_ONCE > 1 && width == PANEL) {
          multiply(target, columns, k > begin, FROM(left, i, k), panel, height, depth, PANEL, 0, AT_ONCE);
          continue;
        }
        for (uint v = 0; v * LANES < width; ++v)
          multiply(target, columns, k > begin, FROM(left, i, k), panel, height, depth, width, v, 1);
      }
    }
  }
}
