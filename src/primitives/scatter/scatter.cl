// Combines rows of values into the target, with no atomics and in a fixed order.
//
// The entries come sorted, so entry k has row order[k] of the values. A task takes one
// column of `span` entries. If there are several tasks, equal places must be neighbours, and a run
// of them belongs to the task where it starts. The others' shares of it become the entries of a
// smaller level, in `late_places` and `late_values`, so that no two tasks touch one item.

#define NOWHERE ((X)-1)

#define PARAMETERS                                                                                \
  global M* target, global const X* places, global const X* order, global const X* columns,       \
  global const M* values, global X* late_places, global M* late_values, X row_stride,             \
  X column_stride, X count, X width, X span

#define VALUE(k) VALUE_AT(order ? order[k] : (k), column)

// Makes the next level.
kernel void lift(PARAMETERS MAPS) {
  FOR_TASKS(task, (count + span - 1) / span * width) {
    const X chunk = task / width, column = task - chunk * width;
    const X begin = chunk * span, end = min(count, begin + span);
    const X place = begin > 0 && PLACE(begin - 1) == PLACE(begin) ? PLACE(begin) : NOWHERE;
    if (column == 0) late_places[chunk] = place;
    if (place == NOWHERE) continue;
    T run = VALUE(begin);
    for (X k = begin + 1; k < end && PLACE(k) == place; ++k) run = op(run, VALUE(k));
    write_T(late_values, task, 1, run);
  }
}

// Joins each run, once the next level has joined its own. Without `columns` the target is this
// level's values, and a run's total replaces its first.
kernel void scatter(PARAMETERS MAPS) {
  FOR_TASKS(task, (count + span - 1) / span * width) {
    const X chunk = task / width, column = task - chunk * width;
    const X begin = chunk * span, end = min(count, begin + span);
    X k = begin;
    while (late_places && k < end && PLACE(k) == late_places[chunk]) ++k;

    while (k < end) {
      const X place = PLACE(k), first = k++;
      if (place == NOWHERE) continue;
      T run = VALUE(first);
      for (; k < end && PLACE(k) == place; ++k) run = op(run, VALUE(k));
      if (late_places && k == end && end < count && PLACE(end) == place) {
        run = op(run, read_T(late_values, task + width));
      }
      const X at = HAS_COLUMNS ? place + COLUMN(column) : first * width + column;
      write_T(target, at, 1, HAS_COLUMNS ? op(read_T(target, at), run) : run);
    }
  }
}

// One task takes all the entries, which need not be sorted.
kernel void scatter_in_turn(PARAMETERS MAPS) {
  FOR_TASKS(column, width) {
    for (X k = 0; k < count; ++k) {
      const X place = PLACE(k);
      if (place == NOWHERE) continue;
      const X at = place + COLUMN(column);
      write_T(target, at, 1, op(read_T(target, at), VALUE(k)));
    }
  }
}

#if WIDENS
// The same for a sum of narrow floats, which `sums` holds as doubles meanwhile. One that is still -0
// would change nothing.
kernel void add_in_turn(global double* sums, X bound, PARAMETERS MAPS) {
  const X column = 0, start = COLUMN(column);
  for (size_t at = 0; at < bound; ++at) sums[at] = -0x0p0;
  for (X k = 0; k < count; ++k) sums[PLACE(k) + start] += VALUE_AT(k, column);
  for (X at = 0; at < bound; ++at) {
    if (as_long(sums[at]) != LONG_MIN) write_T(target, at, 1, (T)(read_T(target, at) + sums[at]));
  }
}
#endif
