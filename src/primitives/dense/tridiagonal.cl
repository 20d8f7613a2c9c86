// The eigenvalues and eigenvectors of a real, symmetric tridiagonal matrix, by Cuppen's divide and
// conquer. The matrix is torn into blocks of one item, and each level joins neighbouring blocks into
// ones of `width`. In the basis of its halves' vectors, a joined block is D + rho z z^T with D diagonal.
// Its eigenvalues are then the roots of the secular equation 1 / rho + sum(z_i^2 / (D_i - x)) = 0.

#define STATE MATRICES_OF(T, numbers), MATRICES_OF(int, counts), X stack_size, X order

// The columns of the state. Each has an item for each row of the matrix.
#define VALUE(i) AT(numbers, start + (i), 0)    // the eigenvalues so far, in any order
#define COUPLING(i) AT(numbers, start + (i), 1) // the item below the diagonal
#define POLE(i) AT(numbers, start + (i), 2)     // D, ascending
#define WEIGHT(i) AT(numbers, start + (i), 3)   // z
#define ANCHOR(i) AT(numbers, start + (i), 4)   // the pole that is nearest to a root,
#define OFFSET(i) AT(numbers, start + (i), 5)   // and the root's distance from it
#define COSINE(i) AT(numbers, start + (i), 6)   // of a rotation that deflation made
#define SINE(i) AT(numbers, start + (i), 7)
#define SORTED_ROW(i) AT(counts, start + (i), 0) // the old vector of each sorted pole
#define ROW(i) AT(counts, start + (i), 1)        // the same after deflation
#define FIRST_TURNED(i) AT(counts, start + (i), 2)
#define SECOND_TURNED(i) AT(counts, start + (i), 3)
// These three have one item for each block, or for each matrix.
#define ROOTS AT(counts, start, 4)
#define ROTATIONS AT(counts, start, 5)
#define IS_SPOILED AT(counts, 0, 6)

// A task is row j of the block of `size` rows at `start`. In most kernels each work-item has one.
#define LOCATE(task, width)                                                                       \
  const X matrix = (task) / order, row = (task) - matrix * order;                                 \
  const X start = row / (width) * (width), j = row - start, size = min(width, order - start)
#define FIND_ROW(width)                                                                           \
  LOCATE(get_global_id(0), width);                                                                \
  if (matrix >= stack_size) return

// A block at the end may have no second half.
#define RHO (size > width / 2 ? 2.0 * fabs(COUPLING(width / 2 - 1)) : 0.0)

// The place of this work-item's eigenvalue in ascending order.
#define RANK(rank)                                                                                \
  X rank = 0;                                                                                     \
  for (X i = 0; i < size; ++i) rank += VALUE(i) < VALUE(j) || (VALUE(i) == VALUE(j) && i < j)

static T finite_or_zero(Item item) { return is_finite(item) ? REAL(item) : 0.0; }

kernel void tear(MATRICES(diagonal), MATRICES(beside), MATRICES_OF(T, basis), STATE) {
  FIND_ROW(order);
  const Item own = AT(diagonal, j, 0), below = j + 1 < order ? AT(beside, j, 0) : ZERO;
  const T above = j > 0 ? finite_or_zero(AT(beside, j - 1, 0)) : 0.0;
  if (!is_finite(own) || !is_finite(below)) atomic_or(&IS_SPOILED, 1);
  COUPLING(j) = finite_or_zero(below);
  VALUE(j) = finite_or_zero(own) - fabs(above) - fabs(finite_or_zero(below));
  AT(basis, j, j) = 1.0;
}

// z is the last row of the first half's vectors and the first row of the second's, scaled to length 1.
kernel void sort_poles(MATRICES_OF(T, basis), STATE, X width) {
  FIND_ROW(width);
  RANK(rank);
  const X middle = min(width / 2, size);
  const T sign = j < middle ? 1.0 : copysign(1.0, COUPLING(middle - 1));
  POLE(rank) = VALUE(j);
  WEIGHT(rank) = sign * sqrt(0.5) * AT(basis, start + middle - (j < middle), row);
  SORTED_ROW(rank) = j;
}

// A pole whose weight is negligible is an eigenvalue already, and a rotation makes that so for one of
// two close poles. Those go to the end of the block, and the poles that remain are well apart.
kernel void deflate(STATE, X width) {
  FIND_ROW(width);
  if (j > 0) return;
  const T rho = RHO, tolerance = 2.0 * EPSILON * fmax(1.0, fmax(fabs(POLE(0)), fabs(POLE(size - 1))));
  int roots = 0, rotations = 0, end = size, last_row = 0;
  T last_pole = 0.0, last_weight = 0.0;
  for (X i = 0; i < size; ++i) {
    T pole = POLE(i), weight = WEIGHT(i);
    const int own_row = SORTED_ROW(i);
    if (rho * fabs(weight) <= tolerance) {
      --end;
      VALUE(end) = pole;
      ROW(end) = own_row;
      continue;
    }
    const T gap = pole - last_pole, squares = weight * weight + last_weight * last_weight;
    if (roots > 0 && gap * fabs(weight * last_weight) <= tolerance * squares) {
      const T length = sqrt(squares), sine = -last_weight / length;
      COSINE(rotations) = weight / length;
      SINE(rotations) = sine;
      FIRST_TURNED(rotations) = last_row;
      SECOND_TURNED(rotations) = own_row;
      ++rotations;
      --end;
      VALUE(end) = last_pole + gap * sine * sine;
      ROW(end) = last_row;
      pole -= gap * sine * sine;
      weight = length;
    } else {
      ++roots;
    }
    POLE(roots - 1) = last_pole = pole;
    WEIGHT(roots - 1) = last_weight = weight;
    ROW(roots - 1) = last_row = own_row;
  }
  ROOTS = roots;
  ROTATIONS = rotations;
}

// Root j lies above pole j and below the next. It is kept as an offset from the nearer of the two, so
// that its distances from all poles are accurate. Bisection on the offset's bits always ends.
// A team of TEAM work-items shares the terms of each sum.
kernel void find_roots(STATE, X width) {
  local T sums[GROUP];
  const uint self = get_local_id(0), lane = self % TEAM;
  const X task = min((X)(get_global_id(0) / TEAM), stack_size * order - 1);
  LOCATE(task, width);
  const X roots = task == get_global_id(0) / TEAM && j < ROOTS ? ROOTS : 0;
  const bool is_last = j + 1 >= roots;
  const T rho = RHO, reach = is_last ? 2.0 * rho : 0.5 * (POLE(j + 1) - POLE(j));
  T anchor = POLE(j), direction = 1.0;
  I near = 0, far = as_I(reach);
  for (uint round = 0; round < BITS; ++round) {
    // The first round looks halfway to the next pole, to see which of the two is nearer.
    const I middle = round == 0 ? far : far - (far - near) / 2;
    const T offset = direction * as_T(middle);
    T sum = 0.0;
    for (X i = lane; i < roots; i += TEAM) sum += WEIGHT(i) * WEIGHT(i) / (POLE(i) - anchor - offset);
    sums[self] = sum;
    SYNC();
    sum = 1.0 / rho;
    for (uint k = 0; k < TEAM; ++k) sum += sums[self - lane + k];
    SYNC();
    if (direction * sum >= 0.0) {
      far = middle;
    } else if (round > 0) {
      near = middle;
    } else if (!is_last) {
      anchor = POLE(j + 1);
      direction = -1.0;
    }
  }
  if (roots == 0 || lane > 0) return;
  ANCHOR(j) = anchor;
  OFFSET(j) = direction * as_T(far);
  VALUE(j) = anchor + OFFSET(j);
}

#define ROOT_MINUS_POLE(j, i) (ANCHOR(j) - POLE(i) + OFFSET(j))

// As Gu and Eisenstat showed, the vectors are orthogonal if they are made from the weights for which
// the computed roots are exact.
kernel void refit_weights(STATE, X width) {
  FIND_ROW(width);
  const X roots = ROOTS;
  if (j >= roots) return;
  T product = ROOT_MINUS_POLE(roots - 1, j);
  _Pragma("unroll 4") for (X i = 0; i < roots - 1; ++i)
    product *= ROOT_MINUS_POLE(i, j) / (POLE(i < j ? i : i + 1) - POLE(j));
  WEIGHT(j) = copysign(sqrt(product), WEIGHT(j));
}

// Column j of the matrix that turns the halves' vectors into those of the joined block.
kernel void make_mixture(MATRICES_OF(T, mixture), STATE, X width) {
  FIND_ROW(width);
#define PART(i) (WEIGHT(i) * (OFFSET(j) / ROOT_MINUS_POLE(j, i)))
#define SHARE(i) AT(mixture, start + (i), row)
  const X terms = j < ROOTS ? ROOTS : 0;
  T squares = 0.0;
  _Pragma("unroll 4") for (X i = 0; i < terms; ++i) squares += PART(i) * PART(i);
  const T scale = 1.0 / sqrt(squares);
  for (X first = 0; first < size; first += ITEMS) {
    T shares[ITEMS];
    int rows[ITEMS];
    FOR_ITEMS(k) {
      const X i = min(first + k, size - 1);
      shares[k] = i < terms ? PART(i) * scale : i == j ? 1.0 : 0.0;
      rows[k] = ROW(i);
    }
    FOR_ITEMS(k) SHARE(rows[k]) = shares[k];
  }
  for (int k = ROTATIONS; k-- > 0;) {
    const T first = SHARE(FIRST_TURNED(k)), second = SHARE(SECOND_TURNED(k));
    SHARE(FIRST_TURNED(k)) = COSINE(k) * first - SINE(k) * second;
    SHARE(SECOND_TURNED(k)) = SINE(k) * first + COSINE(k) * second;
  }
}

// A matrix that was not finite gets NaNs.
kernel void sort_results(MATRICES_OF(T, basis), MATRICES_OF(T, values), MATRICES(vectors), STATE) {
  FIND_ROW(order);
  RANK(rank);
  const T poison = IS_SPOILED ? NAN : 1.0;
  AT(values, rank, 0) = VALUE(j) * poison;
  for (X i = 0; i < order && vectors; ++i) AT(vectors, i, rank) = item_of(AT(basis, i, j) * poison);
}
