// Multiplies two strips with a device's ordinary arithmetic.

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
    // Odd rows go backwards, so that each term shares a factor with the one before it. This order
    // was measured to be the quicker one on NVIDIA's GPUs.
    FOR_EACH(i, OWN_ROWS) FOR_EACH(n, OWN_COLUMNS) {
      const uint j = i % 2 == 0 ? n : OWN_COLUMNS - 1 - n;
      sums[i][j] = multiply_add_T(a[i], b[j], sums[i][j]);
    }
  }
}
