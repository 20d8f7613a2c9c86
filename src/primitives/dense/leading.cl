// Several steps of a factorisation in one launch, though no work-group may wait for another.
//
// Each work-group takes one column of `a` through `steps` <= STEPS steps. It works those steps out for
// itself from the leading columns, which nobody changes during the launch. So it goes down them once
// for each step, and repeats the earlier steps on each row. A row is an array of its items in the
// leading columns, and then of that in the group's OWN column, which may be one of those again.

#define OWN STEPS
// An array stays in registers only if every index is a constant.
#define FOR_STEPS(k) UNROLLED for (uint k = 0; k < STEPS; ++k)
#define FOR_ROW(c) UNROLLED for (uint c = 0; c <= STEPS; ++c)

// The items of a column of `a` are neighbours. Where the steps are too few, the last column repeats.
#define FIND_COLUMNS()                                                                            \
  const uint self = get_local_id(0);                                                              \
  const X matrix = group_id() / columns, column = group_id() - matrix * columns;                  \
  const uint own = column < steps ? column : OWN, earlier = min(column, steps);                   \
  global Item* heads[STEPS + 1];                                                                  \
  FOR_ROW(c) heads[c] = &AT(a, 0, c == OWN ? column : min((X)c, steps - 1))

#define LOAD_ROW(row, i, last) FOR_ROW(c) row[c] = c <= (last) ? heads[c][i] : ZERO

// A work-item takes ITEMS rows at a time, and past the end takes the first of them again. No load is
// then behind a branch, so all can be in flight at once.
#define IN_BATCH(k) (first + (k) * GROUP < rows ? first + (k) * GROUP : first)
