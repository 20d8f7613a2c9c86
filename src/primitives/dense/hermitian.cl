// One step of the reduction of a Hermitian matrix to three diagonals.
//
// The last reflector is still to be applied from both sides, as a -= v w^H + w v^H. Its w follows from
// `products`, which is a @ v. That leaves the next reflector in the first column, whose own products are
// summed in the same walk over the matrix.
//
// A work-group has ACROSS columns after the first, and works out w and the reflector for itself. The
// first column keeps its old items, apart from that on the diagonal.

#define FOR_OWN(c) UNROLLED for (uint c = 0; c < ACROSS; ++c)

// The items of v and w in one row.
typedef struct {
  Item v, w;
} Pair;

static Item updated(Item old, Pair row, Pair column) {
  return old - (times(row.v, conjugate(column.w)) + times(row.w, conjugate(column.v)));
}

#define PAIR(i) ((Pair){AT(last_vector, i, 0), times(tau, AT(products, i, 0)) + pull * AT(last_vector, i, 0)})

kernel void reflect_hermitian(MATRICES(a), MATRICES(last_vector), MATRICES(last_tau), MATRICES(products),
                              MATRICES(vector), MATRICES(notes), MATRICES(next_products), X order) {
  local Item scratch[SUMS_ROOM(ACROSS + 1)];
  local Item heads[ACROSS + 1];
  const uint self = get_local_id(0);
  const X bundles = max((order + ACROSS - 2) / ACROSS, (X)1), matrix = group_id() / bundles;
  const X left = 1 + (group_id() - matrix * bundles) * ACROSS;

  const Item tau = AT(last_tau, 0, 0);
  Item overlap = ZERO;
  _Pragma("unroll 4") for (X i = self; i < order; i += GROUP)
    overlap += times(conjugate(AT(products, i, 0)), AT(last_vector, i, 0));
  overlap = *sum_over_group(&overlap, 1, scratch);
  const T pull = -0.5 * square(tau) * REAL(overlap);
  const Pair top = PAIR(0);
  Pair own[ACROSS];
  FOR_OWN(c) own[c] = PAIR(min(left + c, order - 1));
  if (self == 0 && left == 1) AT(a, 0, 0) = item_of(REAL(updated(AT(a, 0, 0), top, top)));
  SYNC();

  Item dots[ACROSS + 1] = {ZERO};
  for (X first = 1 + self; first < order; first += ITEMS * GROUP) {
    Item old[ITEMS][ACROSS + 1];
    Pair pairs[ITEMS];
    FOR_ITEMS(k) {
      const X i = min(first + k * GROUP, order - 1);
      const bool is_live = first + k * GROUP < order;
      pairs[k] = PAIR(i);
      old[k][ACROSS] = AT(a, i, 0);
      FOR_OWN(c) old[k][c] = is_live && left + c < order ? AT(a, i, left + c) : ZERO;
    }
    FOR_ITEMS(k) {
      const X i = first + k * GROUP;
      const Item x = updated(old[k][ACROSS], pairs[k], top);
      if (i == 1) heads[ACROSS] = x;
      if (i > 1 && i < order) dots[ACROSS] += item_of(square(x));
      FOR_OWN(c) {
        const Item item = updated(old[k][c], pairs[k], own[c]);
        if (i < order && left + c < order) AT(a, i, left + c) = item;
        if (i == 1) heads[c] = item;
        if (i > 1 && i < order) dots[c] += times(conjugate(item), x);
      }
    }
  }
  local const Item* const sums = sum_over_group(dots, ACROSS + 1, scratch);

  for (X column = left + self; column < min(left + ACROSS, order); column += GROUP) {
    const Item x = updated(AT(a, column, 0), PAIR(column), top);
    const Reflector h = reflector_for(heads[ACROSS], REAL(sums[ACROSS]));
    AT(next_products, column - 1, 0) = conjugate(heads[column - left]) + times(h.scale, sums[column - left]);
    AT(vector, column - 1, 0) = column == 1 ? ONE : times(x, h.scale);
    if (column == 1) {
      AT(notes, 0, 0) = h.tau;
      AT(notes, 0, 1) = item_of(h.beta);
    }
  }
}
