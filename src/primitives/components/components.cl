// Connected components by a concurrent union-find. A parent is never above its child, so each region's
// root ends up as its first item, in whatever order the work-items run. The background has -1.

#ifndef load0
#define load0(at) mask[at]
#endif

// A stale parent is still an ancestor. OpenCL has no atomic load, but on these a volatile one is that.
static int parent_of(volatile global int* parents, int item) {
#if PTX || defined(__x86_64__) || defined(__aarch64__)
  return parents[item];
#else
  return atomic_or(parents + item, 0);
#endif
}

// Each item on the way is pointed at its grandparent, which keeps the paths short.
static int root_of(volatile global int* parents, int item) {
  for (int parent = parent_of(parents, item); parent != item;) {
    const int above = parent_of(parents, parent);
    if (above != parent) atomic_min(parents + item, above);
    item = parent;
    parent = above;
  }
  return item;
}

kernel void plant(global const uchar* mask, global int* parents, X count MAPS) {
  FOR_TASKS(item, count) parents[item] = load0(item) ? (int)item : -1;
}

// The first of the distances is 0, so that their list is never empty.
kernel void unite(global int* parents, global const int* distances, X count, X neighbours) {
  FOR_TASKS(item, count) {
    for (X k = parent_of(parents, item) < 0 ? neighbours : 1; k < neighbours; ++k) {
      int own = item, other = own - distances[k];
      if (other < 0 || parent_of(parents, other) < 0) continue;
      for (own = root_of(parents, own), other = root_of(parents, other); own != other;) {
        // If the higher root has found a parent meanwhile, that one must be joined instead.
        const int high = max(own, other), low = min(own, other), was = atomic_min(parents + high, low);
        own = was == high ? low : root_of(parents, was);
        other = low;
      }
    }
  }
}

kernel void flatten(global int* parents, X count) {
  FOR_TASKS(item, count) {
    const int parent = parent_of(parents, item), root = parent < 0 ? parent : root_of(parents, parent);
    if (root != parent) atomic_min(parents + item, root);
  }
}
