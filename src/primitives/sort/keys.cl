// The order that sorts and selections share. T is unsigned, and holds the items' bits.

#define SIGN ((T)1 << (BITS - 1))
#define DIGITS 256

// A number that sorts as the item does. Both zeros get one key, and all NaNs the largest.
#define DEFINE_KEY_OF(name, Bits)                                                                 \
  static Bits name(Bits bits) {                                                                   \
    const Bits size = bits & (T)(SIGN - 1), of_size = size == bits ? (T)SIGN + size : (T)SIGN - size; \
    const Bits of_float = size > (T)INFINITE ? (Bits)(T)-1 : of_size;                             \
    const Bits of_bool = bits != (T)0 ? (Bits)(T)1 : (Bits)(T)0;                                  \
    const Bits key = IS_BOOL ? of_bool : INFINITE ? of_float : IS_SIGNED ? bits ^ (T)SIGN : bits; \
    return DESCENDING ? ~key : key;                                                               \
  }
DEFINE_KEY_OF(key_of, T)

static uint digit_of(T bits, X shift) { return (key_of(bits) >> shift) & (DIGITS - 1); }

#ifdef load0
#define ITEM(start, k) to_bits(load0((start) + (k)))
#else
#define ITEM(start, k) (items + (start))[k]
#endif

#if !GROUP

// A CPU takes its items a block at a time, and finds their keys in vectors.
#define BLOCK 256
#define FOR_BLOCKS(first, size, begin, end)                                                       \
  for (X first = begin, size; size = min((X)BLOCK, (end) - first), first < (end); first += BLOCK)
#define FOR_VECTORS(v) for (uint v = 0; v < BLOCK / 16; ++v)

#define SIXTEEN(type) type##16
#define VECTOR_OF(type) SIXTEEN(type)
#define BLOCK_OF(type) union { type items[BLOCK]; VECTOR_OF(type) vectors[BLOCK / 16]; }
typedef VECTOR_OF(T) Vector;
typedef BLOCK_OF(T) Block;
typedef BLOCK_OF(ushort) Digits;
DEFINE_KEY_OF(keys_of, Vector)

// The last item fills the rest of a short block.
#ifdef load0
#define LOAD_BLOCK(block, start, size) for (X k = 0; k < BLOCK; ++k) block.items[k] = ITEM(start, min(k, size - 1))
#else
#define LOAD_BLOCK(block, start, size)                                                            \
  if (size == BLOCK) FOR_VECTORS(v) block.vectors[v] = vload16(v, items + (start));               \
  else for (X k = 0; k < BLOCK; ++k) block.items[k] = ITEM(start, min(k, size - 1))
#endif

static ushort16 digits_of(Vector keys, X shift) { return convert_ushort16(keys >> (T)shift) & (ushort)(DIGITS - 1); }

// The high bytes of most keys are all alike.
static bool are_alike(const Digits* digits) {
  ushort16 differences = 0;
  FOR_VECTORS(v) differences |= digits->vectors[v] ^ digits->items[0];
  return !any(differences != (ushort)0);
}

// Neighbours count in different tables, or equal digits would each wait for the last one's increment.
#define TABLES 4
static void count_digits(X* tables, uint table_size, const Digits* digits, uint size) {
  if (are_alike(digits)) {
    tables[digits->items[0]] += size;
    return;
  }
  _Pragma("unroll 4") for (size_t k = 0; k < size; ++k) ++tables[k % TABLES * table_size + digits->items[k]];
}

static X count_of(const X* tables, uint table_size, uint digit) {
  X count = 0;
  for (uint table = 0; table < TABLES; ++table) count += tables[table * table_size + digit];
  return count;
}

#endif
