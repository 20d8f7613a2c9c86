// Binary search. The op tells whether one item sorts before another.

kernel void search(global const M* sorted, global const M* wanted, global X* out, X tasks,
                   X length, X from_right MAPS) {
  FOR_TASKS(task, tasks) {
#ifdef load0
    const T item = load0(task);
#else
    const T item = read_T(wanted, task);
#endif
    X low = 0;
    for (X size = length; size > 0;) {
      const X middle = size / 2;
      const T probe = read_T(sorted, low + middle);
      const bool beyond = from_right ? !op(item, probe) : op(probe, item);
      low += beyond ? middle + 1 : 0;
      size = beyond ? size - middle - 1 : middle;
    }
#ifdef store
    store(task, low);
#else
    out[task] = low;
#endif
  }
}
