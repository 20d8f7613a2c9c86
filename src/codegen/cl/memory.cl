// Loads and stores. These helpers are templates: library.hpp explains the notation.
//
// load and store move a whole vector of neighbouring items. read and write give each lane a place
// of its own, and serve scalars too. load_apart takes items at even distances, from one address.

//@ bool
T load_T(global const M* p) { return min(load_B(p), (T)1); }

//@ ptx
T from_half_T(K bits) {
  T value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

// PoCL converts sixteen in two steps. The empty assembly keeps LLVM from comparing the halves instead,
// which it would do lane by lane.
//@ vector
T from_half_T(K bits) {
#if defined(__AVX512F__) && N == 16
  T value = __builtin_ia32_vcvtph2ps512_mask(as_short16(bits), (T)0, -1, 4);
  __asm__("" : "+v"(value));
  return value;
#else
  return vload_halfN(0, (const half*)&bits);
#endif
}

//@
T from_half_T(K bits) { return vload_half(0, (const half*)&bits); }

//@ ptx
K to_half_T(T value) {
  K bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

//@ vector
K to_half_T(T value) {
#if defined(__AVX512F__) && N == 16
  return __builtin_astype(__builtin_ia32_vcvtps2ph512_mask(value, 0, (short16)0, -1), K);
#else
  K bits;
  vstore_halfN(value, 0, (half*)&bits);
  return bits;
#endif
}

//@
K to_half_T(T value) {
  K bits;
  vstore_half(value, 0, (half*)&bits);
  return bits;
}

// NVIDIA splits even vloada_halfN into scalar loads.
//@ half aligned
T load_T(global const M* p) {
  const K bits = *(global const K*)p;
  return (T)(EACH(from_half_S(bits.LANE)));
}

// PoCL's vload_halfN and vstore_halfN may take the address to be a multiple of the vector's size.
//@ half vector cpu
T load_T(global const M* p) {
  typedef struct __attribute__((packed)) { K bits; } Unaligned;
  return from_half_R(((global const Unaligned*)p)->bits);
}

//@ half
T load_T(global const M* p) { return vload_halfN(0, p); }

//@ complex
T load_T(global const M* p) {
  const R low = load_R((global const S*)p);
  const R high = load_R((global const S*)p + N);
  return make_T((R)(low.even, high.even), (R)(low.odd, high.odd));
}

// NVIDIA splits vloadN into scalar loads, since it promises no alignment.
//@ aligned
T load_T(global const M* p) { return *(global const T*)p; }

// PoCL's vloadN joins pairs of items, and its compiler then computes with the pairs.
//@ cpu
T load_T(global const M* p) {
  typedef struct __attribute__((packed)) { T value; } Unaligned;
  return ((global const Unaligned*)p)->value;
}

//@
T load_T(global const M* p) { return vloadN(0, p); }

//@ bool
T load_apart_T(global const M* p, long stride) { return min(load_apart_B(p, stride), (T)1); }

//@ half
T load_apart_T(global const M* p, long stride) { return (T)(EACH(vload_half(0, p + #LANE * stride))); }

//@ complex
T load_apart_T(global const M* p, long stride) {
  return make_T((R)(EACH(p[#LANE * stride].x)), (R)(EACH(p[#LANE * stride].y)));
}

//@
T load_apart_T(global const M* p, long stride) { return (T)(EACH(p[#LANE * stride])); }

//@ half aligned
void store_T(global M* p, T v) { *(global K*)p = (K)(EACH(to_half_S(v.LANE))); }

//@ half vector cpu
void store_T(global M* p, T v) {
  typedef struct __attribute__((packed)) { K bits; } Unaligned;
  ((global Unaligned*)p)->bits = to_half_R(v);
}

//@ half
void store_T(global M* p, T v) { vstore_halfN(v, 0, p); }

//@ complex
void store_T(global M* p, T v) {
  R low, high;
  low.even = v.re.lo;
  low.odd = v.im.lo;
  high.even = v.re.hi;
  high.odd = v.im.hi;
  store_R((global S*)p, low);
  store_R((global S*)p + N, high);
}

//@ aligned
void store_T(global M* p, T v) { *(global T*)p = v; }

// PoCL's vstoreN takes narrow items one by one.
//@
void store_T(global M* p, T v) {
  typedef struct __attribute__((packed)) { T value; } Unaligned;
  ((global Unaligned*)p)->value = v;
}

// Asks a CPU for a vector, which need not exist. OpenCL's own prefetch() is only a hint, which a driver
// may drop.
//@
void look_ahead_T(global const M* p) {
#if __clang_major__ >= 14 && defined(__SSE4_1__)
  for (int line = 0; line < N * sizeof(M); line += 64)
    __builtin_prefetch((global const char*)p + line);
#endif
}

// Asks a GPU to bring an item into its cache.
//@ ptx
void ask_cache_T(global const M* p) { asm volatile("prefetch.global.L2 [%0];" :: "l"(p)); }

//@
void ask_cache_T(global const M* p) { prefetch((global const uchar*)p, sizeof(M)); }

// Bytes that came from outside may hold any value for true.
//@ bool
T read_T(global const M* p, X at) { return min(read_B(p, at), (T)1); }

//@ half
T read_T(global const M* p, X at) { return (T)(EACH(vload_half(at.LANE, p))); }

//@ complex
T read_T(global const M* p, X at) {
  return make_T((R)(EACH(p[at.LANE].x)), (R)(EACH(p[at.LANE].y)));
}

//@
T read_T(global const M* p, X at) { return (T)(EACH(p[at.LANE])); }

// Otherwise x86 would use its instruction for gathers, which is slower than separate loads.
//@ single vector cpu
T gather_T(volatile global const M* p, X at) { return (T)(EACH(p[at.LANE])); }

//@ double vector cpu
T gather_T(volatile global const M* p, X at) { return (T)(EACH(p[at.LANE])); }

//@
T gather_T(global const M* p, X at) { return read_T(p, at); }

//@
__attribute__((noinline)) T read_rarely_T(global const M* p, X at) { return read_T(p, at); }

// read_run and write_run serve a vector of neighbouring items, of which only some lanes count. AVX-512
// masks the others. `p` is where lane 0 of `lanes` lies, and the lanes that do not count repeat that,
// since Coordinates gives them all the first coordinate that does.
//@ real
T read_run_T(global const M* p, X lanes, uint first) {
#ifdef __AVX512DQ__
  const void* const start = (const void*)((size_t)p - (size_t)(lanes.s0 - first) * sizeof(M));
  const Y counts = lanes == first + (X)(EACH(#LANE));
#if BITS == 32
  return __builtin_ia32_loadups512_mask(start, (T)*p, __builtin_ia32_cvtd2mask512(counts));
#else
  return __builtin_ia32_loadupd512_mask(start, (T)*p, __builtin_ia32_cvtd2mask256(counts));
#endif
#else
  return read_T(p, lanes - lanes.s0);
#endif
}

//@ real
void write_run_T(global M* p, Y live, T v) {
#if defined(__AVX512DQ__) && BITS == 32
  __builtin_ia32_storeups512_mask((void*)(size_t)p, v, __builtin_ia32_cvtd2mask512(live));
#elif defined(__AVX512DQ__)
  __builtin_ia32_storeupd512_mask((void*)(size_t)p, v, __builtin_ia32_cvtd2mask256(live));
#else
  write_T(p, (X)(EACH(#LANE)), live, v);
#endif
}

//@ half
void write_T(global M* p, X at, Y live, T v) {
  EVERY(if (live.LANE) vstore_half(v.LANE, at.LANE, p);)
}

//@ complex
void write_T(global M* p, X at, Y live, T v) {
  EVERY(if (live.LANE) p[at.LANE] = (M)(v.re.LANE, v.im.LANE);)
}

//@
void write_T(global M* p, X at, Y live, T v) {
  EVERY(if (live.LANE) p[at.LANE] = v.LANE;)
}

// The value that a work-item of the same warp holds. All of the warp must call it together.
//@ ptx
T shuffle_T(T value, uint source) {
  union { T value; uint words[(sizeof(T) + 3) / 4]; } held = {value};
  for (uint k = 0; k < sizeof held.words / 4; ++k) {
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(held.words[k]) : "r"(held.words[k]), "r"(source));
  }
  return held.value;
}

// The first work-item to meet a bad index claims fault[0], and reports in the next two words.
//@ signed
T check_index_T(T index, T extent, global long* fault) {
  const T place = index < (T)0 ? index + extent : index;
  const I bad = to_U(place) >= to_U(extent);
  if (any_lane_I(bad) && atomic_max((global int*)fault, 1) == 0) {
    EVERY(if (bad.LANE) { fault[1] = index.LANE; fault[2] = extent.LANE; })
  }
  return bad ? (T)0 : place;
}

// Of several failures the greatest is kept, so the order in which work-items arrive does not matter.
//@ signed
T check_T(T is_bad, T failure, global long* fault) {
  EVERY(if (is_bad.LANE != 0) atomic_max((global int*)fault, (int)failure.LANE);)
  return is_bad;
}
