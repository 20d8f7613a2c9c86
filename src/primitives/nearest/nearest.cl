// For each place on a line, the place whose cost plus weighted squared distance is least.
//
// That choice never moves back as the place moves on. So each launch settles the places at multiples
// of a stride, and searches only between the choices of the two settled places around each. Lines
// have `extent` places, which lie `pitch` items apart.

static T price(global const M* line, X pitch, T weight, int from, int to) {
  const T distance = to - from;
  return line[(X)to * pitch] + weight * distance * distance;
}

// A task is one of the `count` places on a line that are multiples of `stride` but not of RADIX times it.
kernel void settle(global const M* costs, global const M* weights, global int* choices, X tasks,
                   X count, X extent, X pitch, X stride) {
  const T weight = weights[0];
  FOR_TASKS(task, tasks) {
    const X number = task / pitch % count, start = task / pitch / count * extent * pitch + task % pitch;
    // Places count from 1 here, so that the first launch has nothing settled before or after it.
    const X before = number / (RADIX - 1) * RADIX * stride, after = before + RADIX * stride;
    const int own = before + (number % (RADIX - 1) + 1) * stride - 1;
    const int first = before > 0 ? choices[start + (before - 1) * pitch] : 0;
    const int last = after <= extent ? choices[start + (after - 1) * pitch] : (int)extent - 1;
    // Rounding may have put two choices that are as good as equal out of order.
    const int low = min(first, last), high = max(first, last), centre = clamp(own, low, high);

    // The search widens until the distance alone of any further place exceeds the least price.
    global const M* const line = costs + start;
    int best = centre;
    T least = price(line, pitch, weight, own, centre);
    for (X radius = FIRST_RADIUS;; radius *= RADIX) {
      const int from = centre - min(radius, (X)(centre - low));
      const int to = centre + min(radius, (X)(high - centre));
      for (int place = from; place <= to; ++place) {
        const T offer = price(line, pitch, weight, own, place);
        best = offer < least || (offer == least && place < best) ? place : best;
        least = fmin(offer, least);
      }
      if ((from == low && to == high) || weight * radius * radius > least) break;
    }
    choices[start + (X)own * pitch] = best;
  }
}
