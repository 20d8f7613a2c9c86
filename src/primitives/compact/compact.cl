// Lists the positions at which a running count goes up.

kernel void compact(global const X* counts, global X* out, X tasks) {
  FOR_TASKS(task, tasks) {
    const X before = task > 0 ? counts[task - 1] : 0;
    if (counts[task] != before) out[before] = task;
  }
}
