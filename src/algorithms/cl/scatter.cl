// Combines rows of values into the target, with no atomics and in a fixed order.
//
// Entry k sends row order[k] of the values to the items at places[k] + columns[j]. A task takes one
// column of `span` entries. If there are several tasks, equal places must be neighbours, and a run
// of them that began in an earlier task is left in `late_places` and `late_values` for the next
// launch, so that no two tasks touch one item.

#define NOWHERE ((X)-1)

kernel void scatter(global M* target, global const X* places, global const X* order,
                    global const X* columns, global const M* values, global X* late_places,
                    global M* late_values, X row_stride, X column_stride, X count, X width, X span) {
  FOR_TASKS(task, (count + span - 1) / span * width) {
    const X chunk = task / width, column = task - chunk * width;
    const X begin = chunk * span, end = min(count, begin + span);
    const bool continues = late_places && begin > 0 && places[begin - 1] == places[begin];
    if (late_places && column == 0) late_places[chunk] = continues ? places[begin] : NOWHERE;

    for (X k = begin; k < end;) {
      const X place = places[k], first = k++;
      if (place == NOWHERE) continue;
      T run = read_T(values, (order ? order[first] : first) * row_stride + column * column_stride);
      for (; k < end && places[k] == place; ++k) {
        run = op(run, read_T(values, (order ? order[k] : k) * row_stride + column * column_stride));
      }
      const X at = place + columns[column];
      if (continues && first == begin) {
        write_T(late_values, task, 1, run);
      } else {
        write_T(target, at, 1, op(read_T(target, at), run));
      }
    }
  }
}
