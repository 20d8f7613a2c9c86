// Householder's reflectors for a panel of columns that are short enough for one work-group each.

// What a step takes from the items of the later rows, for each unit of their item in its own column.
typedef struct {
  Reflector h;
  Item factors[STEPS + 1];
} Step;

static void reflect_row(Item* row, local const Step* made, uint count) {
  FOR_STEPS(k) {
    FOR_ROW(c) if (k < count && c > k) row[c] -= times(row[k], made[k].factors[c]);
  }
}

// Makes reflectors from the leading columns, and applies their adjoints to the others. The leading
// columns' part of R goes to `corner`, where column j of it is row j, and place_corners() brings it back.
kernel void reflect_panel(MATRICES(a), MATRICES(vectors), MATRICES(taus), MATRICES(corner), X rows,
                          X columns, X steps) {
  local Step made[STEPS];
  local Item tops[STEPS];
  local Item scratch[SUMS_ROOM(STEPS + 1)];
  FIND_COLUMNS();

  FOR_STEPS(step) {
    Item head[STEPS + 1], dots[STEPS + 1];
    LOAD_ROW(head, min((X)step, steps - 1), OWN);
    FOR_ROW(c) dots[c] = ZERO;
    for (X first = step + 1 + self; step < steps && first < rows; first += ITEMS * GROUP) {
      Item batch[ITEMS][STEPS + 1];
      FOR_ITEMS(k) LOAD_ROW(batch[k], IN_BATCH(k), OWN);
      FOR_ITEMS(k) {
        reflect_row(batch[k], made, step);
        FOR_ROW(c) {
          if (c >= step && first + k * GROUP < rows) dots[c] += times(conjugate(batch[k][step]), batch[k][c]);
        }
      }
    }
    local const Item* const sums = sum_over_group(dots, STEPS + 1, scratch);
    if (self == 0 && step < steps) {
      reflect_row(head, made, step);
      const Reflector h = reflector_for(head[step], REAL(sums[step]));
      made[step].h = h;
      FOR_ROW(c) {
        const Item share = reflected_share(h, head[c], sums[c]);
        made[step].factors[c] = times(h.scale, share);
        if (c == own) tops[step] = c == step ? item_of(h.beta) : head[c] - share;
      }
    }
    SYNC_ALL();
  }

  for (uint i = self; i < steps && i <= own; i += GROUP) *(own == OWN ? &AT(a, i, column) : &AT(corner, own, i)) = tops[i];
  if (self == 0 && own != OWN) {
    AT(vectors, own, own) = ONE;
    AT(taus, own, 0) = made[own].h.tau;
  }
  for (X first = (own == OWN ? steps : own + 1) + self; first < rows; first += ITEMS * GROUP) {
    Item batch[ITEMS][STEPS + 1];
    FOR_ITEMS(k) LOAD_ROW(batch[k], IN_BATCH(k), OWN);
    FOR_ITEMS(k) {
      const X i = first + k * GROUP;
      reflect_row(batch[k], made, earlier);
      if (i < rows && own == OWN) heads[OWN][i] = batch[k][OWN];
      if (i < rows && own != OWN) AT(vectors, i, own) = times(batch[k][OWN], made[own].h.scale);
    }
  }
}

kernel void place_corners(MATRICES(corners), MATRICES(a), X stack_size, X count) {
  FOR_TASKS(task, stack_size * count) {
    const X matrix = task / count, column = task - matrix * count, first = column / STEPS * STEPS;
    for (X i = first; i <= column; ++i) AT(a, i, column) = AT(corners, column, i - first);
  }
}
