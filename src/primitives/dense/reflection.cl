// Makes the Householder reflector of a vector x, and applies its adjoint to the columns of a matrix.
// It also keeps v in `vector`, and tau and beta in `notes`.
//
// A work-group has `across` columns, and works out the reflector for itself. Very long columns are cut
// into parts, and then take two launches: the first SUMS each part, and the second APPLIES the totals.

#define PARTIAL(part) (partials + ((matrix * bundles * across + column) * (parts + 1) + (part)) * 2)

kernel void reflect(MATRICES(x), MATRICES(a), MATRICES(vector), MATRICES(notes), global Item* partials,
                    X rows, X columns, X across, X parts, X phases) {
  local Item dots[GROUP];
  local T squares[GROUP];
  const uint self = get_local_id(0), lane = self / across, lanes = GROUP / across;
  const X bundles = max((columns + across - 1) / across, (X)1), group = group_id();
  const X bundle = group % bundles, part = group / bundles % parts, matrix = group / bundles / parts;
  const X column = bundle * across + self % across;
  const bool is_live = column < columns;
  const X length = (rows + parts - 1) / parts, begin = max(part * length, (X)1);
  const X end = min(rows, (part + 1) * length);

  Item head, dot = ZERO;
  T sum = 0.0;
  if (phases & SUMS) {
    head = is_live ? AT(a, 0, column) : ZERO;
    _Pragma("unroll 4") for (X i = begin + lane; i < end; i += lanes) {
      const Item item = conjugate(AT(x, i, 0));
      sum += square(item);
      dot += times(item, is_live ? AT(a, i, column) : ZERO);
    }
  } else {
    head = PARTIAL(parts)[0];
    for (X k = lane; k < parts; k += lanes) {
      dot += PARTIAL(k)[0];
      sum += REAL(PARTIAL(k)[1]);
    }
  }
  dots[self] = dot;
  squares[self] = sum;
  SYNC_ALL();
  for (uint reach = GROUP / 2; reach >= across; reach /= 2) {
    if (self < reach) {
      dots[self] += dots[self + reach];
      squares[self] += squares[self + reach];
    }
    SYNC();
  }
  dot = dots[self % across];
  sum = squares[self % across];

  const bool has_head = part == 0 && lane == 0;
  if (!(phases & APPLIES)) {
    if (has_head) PARTIAL(parts)[0] = head;
    if (lane == 0) {
      PARTIAL(part)[0] = dot;
      PARTIAL(part)[1] = item_of(sum);
    }
    return;
  }

  const Reflector h = reflector_for(AT(x, 0, 0), sum);
  const Item share = reflected_share(h, head, dot), factor = times(h.scale, share);
  const bool keeps = column == 0;
  if (has_head && is_live) AT(a, 0, column) = head - share;
  if (has_head && keeps) {
    AT(vector, 0, 0) = ONE;
    AT(notes, 0, 0) = h.tau;
    AT(notes, 0, 1) = item_of(h.beta);
  }
  for (X first = begin + lane; first < end; first += ITEMS * lanes) {
    Item items[ITEMS], old[ITEMS];
    FOR_ITEMS(k) {
      const X i = first + k * lanes;
      items[k] = i < end ? AT(x, i, 0) : ZERO;
      old[k] = i < end && is_live ? AT(a, i, column) : ZERO;
    }
    FOR_ITEMS(k) {
      const X i = first + k * lanes;
      if (i < end && is_live) AT(a, i, column) = old[k] - times(items[k], factor);
      if (i < end && keeps) AT(vector, i, 0) = times(items[k], h.scale);
    }
  }
}
