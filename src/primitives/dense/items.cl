// What the kernels of dense linear algebra share. T is a real type, and an Item is one or two of it.

#pragma OPENCL FP_CONTRACT ON

#if COMPLEX
typedef D Item;
#define REAL(z) (z).x
#define IMAGINARY(z) (z).y
static Item item_of(T re) { return (Item)(re, 0.0); }
static Item conjugate(Item z) { return (Item)(z.x, -z.y); }
static Item times(Item a, Item b) { return (Item)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
static T square(Item z) { return z.x * z.x + z.y * z.y; }

// The divisor is scaled first, so that its square neither overflows nor underflows.
static Item over(Item a, Item b) {
  const T largest = fmax(fabs(b.x), fabs(b.y));
  return times(a / largest, conjugate(b / largest)) / square(b / largest);
}
#else
typedef T Item;
#define REAL(z) (z)
#define IMAGINARY(z) 0.0
static Item item_of(T re) { return re; }
static Item conjugate(Item z) { return z; }
static Item times(Item a, Item b) { return a * b; }
static T square(Item z) { return z * z; }
static Item over(Item a, Item b) { return a / b; }
#endif

#define ZERO item_of(0.0)
#define ONE item_of(1.0)

// The measure by which LAPACK chooses pivots.
static T size_of(Item z) { return fabs(REAL(z)) + fabs(IMAGINARY(z)); }
static T largest_part(Item z) { return fmax(fabs(REAL(z)), fabs(IMAGINARY(z))); }
static bool is_finite(Item z) { return isfinite(REAL(z)) && isfinite(IMAGINARY(z)); }
static bool is_zero(Item z) { return size_of(z) == 0.0; }
static Item conjugate_if(bool wanted, Item z) { return wanted ? conjugate(z) : z; }

// A zero pivot has only zeros below it, which stay as they are.
static Item multiplier(Item below, Item pivot) { return is_zero(pivot) ? below : over(below, pivot); }

// A parameter that is a stack of matrices at any strides, and an item of the one numbered `matrix`.
#define MATRICES_OF(Type, a)                                                                      \
  global Type *a, X a##_offset, X a##_stack_stride, X a##_row_stride, X a##_column_stride
#define MATRICES(a) MATRICES_OF(Item, a)
#define AT(a, i, j)                                                                               \
  a[a##_offset + matrix * a##_stack_stride + (X)(i) * a##_row_stride + (X)(j) * a##_column_stride]

static void report(global int* record, int failure) { atomic_max(record, failure); }

// Matrices are scaled so that their largest item is at least 1. A sum of squares below this may have
// lost terms to underflow, but is then far below any rounding error.
#define NEGLIGIBLE (SMALLEST / EPSILON / EPSILON)

// The Householder reflector I - tau v v^H, whose adjoint takes a vector x to (beta, 0, 0, ...). Its
// v is 1, and then the rest of x times `scale`. The signs are those that LAPACK would choose.
typedef struct {
  Item tau;
  Item scale;
  T beta;
} Reflector;

static Reflector reflector_for(Item head, T squares_of_rest) {
  Reflector h = {ZERO, ZERO, REAL(head)};
  if (squares_of_rest < NEGLIGIBLE && IMAGINARY(head) * IMAGINARY(head) < NEGLIGIBLE) return h;
  h.beta = -copysign(sqrt(square(head) + squares_of_rest), REAL(head));
  h.tau = (item_of(h.beta) - head) / h.beta;
  h.scale = over(ONE, head - item_of(h.beta));
  return h;
}

// The adjoint of a reflector subtracts this multiple of v from a vector. `dot` is the product of the
// vector with the conjugate of x, without their heads.
static Item reflected_share(Reflector h, Item head, Item dot) {
  return times(conjugate(h.tau), head + times(conjugate(h.scale), dot));
}
