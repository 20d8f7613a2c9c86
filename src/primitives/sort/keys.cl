// The order that sorts and selections share. T is unsigned, and holds the items' bits.

#define SIGN ((T)1 << (BITS - 1))
#define DIGITS 256

// A number that sorts as the item does. Both zeros get one key, and all NaNs the largest.
static T key_of(T bits) {
  const T size = bits & (T)(SIGN - 1);
  const T of_float = size > (T)INFINITE ? (T)-1 : (bits & SIGN) ? SIGN - size : SIGN + size;
  const T key = IS_BOOL ? bits != 0 : INFINITE ? of_float : IS_SIGNED ? bits ^ SIGN : bits;
  return DESCENDING ? ~key : key;
}

static uint digit_of(T bits, X shift) { return (key_of(bits) >> shift) & (DIGITS - 1); }

#ifdef load0
#define ITEM(start, k) to_bits(load0(start + k))
#else
#define ITEM(start, k) (items + start)[k]
#endif
