// What all handwritten kernels share. codegen/handwritten.hpp explains their notation.
//
// GROUP is the work-group size on a GPU, and 0 on a CPU. PTX says that NVIDIA's assembly builds.

// A launch may be a slice of the work-groups, whose offset get_group_id() leaves out.
static X group_id(void) { return get_group_id(0) + get_global_offset(0) / (GROUP ? GROUP : 1); }

// A GPU work-item has one task, and a CPU work-item a run of them.
#if GROUP
#define FOR_TASKS(task, count) for (X task = get_global_id(0); task < (count); task = (count))
#else
#define FOR_TASKS(task, count)                                                                    \
  const X share = ((count) + get_global_size(0) - 1) / get_global_size(0);                        \
  const X last_task = min((count), (X)(get_global_id(0) + 1) * share);                            \
  for (X task = get_global_id(0) * share; task < last_task; ++task)
#endif

#define FOR_ITEMS(k) UNROLLED for (uint k = 0; k < ITEMS; ++k)

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define SYNC_ALL() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// Only on NVIDIA can a warp wait for itself alone.
#define WARP (GROUP < 32 ? GROUP : 32)
#if PTX
#define SYNC_WARP() asm volatile("bar.warp.sync -1;" ::: "memory")
#else
#define SYNC_WARP() SYNC()
#endif

// PoCL miscompiles a function with barriers that is called twice, unless it is inlined early.
#define WITH_BARRIERS __attribute__((always_inline)) static

// Defines group_scan(), which returns the terms of the earlier work-items joined, and gives that of
// all in `total`. It needs GROUP + RAKES terms of scratch, and a barrier before it is used again.
#define RAKES (GROUP < 16 ? GROUP : 16)
#define DEFINE_GROUP_SCAN(Term, join, nothing)                                                    \
  WITH_BARRIERS Term group_scan(Term own, local Term* scratch, Term* total) {                     \
    const uint self = get_local_id(0), length = GROUP / RAKES;                                    \
    scratch[self] = own;                                                                          \
    SYNC();                                                                                       \
    if (self < RAKES) {                                                                           \
      Term run = nothing;                                                                         \
      for (uint k = self * length; k < (self + 1) * length; ++k) {                                \
        const Term next = scratch[k];                                                             \
        scratch[k] = run;                                                                         \
        run = join(run, next);                                                                    \
      }                                                                                           \
      scratch[GROUP + self] = run;                                                                \
    }                                                                                             \
    SYNC();                                                                                       \
    Term before = nothing, run = nothing;                                                         \
    for (uint rake = 0; rake < RAKES; ++rake) {                                                   \
      if (rake == self / length) before = run;                                                    \
      run = join(run, scratch[GROUP + rake]);                                                     \
    }                                                                                             \
    *total = run;                                                                                 \
    return join(before, scratch[self]);                                                           \
  }
