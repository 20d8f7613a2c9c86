// Runs any map or reduction that is given to it as a routine. machine.hpp explains the terms.
//
// Its arguments are a list of steps and a table of buffers. The work-items of a group wait for each
// other after each step, so a list of several is for a launch of one group.
//
// A user waits for its first build, whose time grows with the number of its loops. So instructions
// share those wherever they can.

// An integer of any type is held in 64 bits, and a float16 as a float32.
typedef union {
  Wide wide;
  Narrow narrow;
  long wide_lanes[LANES];
  int narrow_lanes[LANES];
} Cell;

typedef struct __attribute__((aligned(16))) {
  ushort opcode, result, second_result, a, b, c, d, e;
} Word;

typedef struct {
  long routine, next, rank, row_axes, vector_axis, rows, span, reach, leap, steps, part_steps;
  long team_shift, member_shift, step_pitch, piece_pitch, fault;
} Step;

#define ALL_LANES ((1u << LANES) - 1)
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")
#define FOR_LANES ROLLED for (uint lane = 0; lane < LANES; ++lane)
#define FOR_CHUNKS ROLLED for (uint k = 0; k < (DEPTH > 1 ? count : 1); ++k)
#define FOR_AXES ROLLED for (uint axis = 0; axis < rank; ++axis)
#define CELL(field) cells[(word.field >> LENGTH_BITS) + ((tick + k) & word.field % (1 << LENGTH_BITS))]
// Fields d and e give a place among the step's numbers.
#define NUMBERS ((global const long*)step + (word.d | (uint)word.e << 16))
#define ITEMS(Item) ((global Item*)memory)
#define CHUNK(Item) ((global Item##_chunk*)(ITEMS(Item) + place))->items

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void interpret(global const long* restrict list, BUFFERS) {
  global uchar* local table[TABLE_SIZE];
  const uint self = get_local_id(0);
  if (self == 0) { FILL_TABLE }
#if GROUP > 1
  local long exchanged[2][GROUP];
  uint turn = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  Cell cells[CELLS];
  // For each chunk: its coordinates, and a bit for each of its lanes that is in the current box.
  Index at[MAX_RANK][DEPTH];
  uint masks[DEPTH];
  Index row = 0, end_row = 0, first_step = 0, tick = 0, ticks = 0;
  uint count = 1, rank = 0, vector_axis = 0, team_shift = 0, member = 0, slot = 0;

  global const Step* step = (global const Step*)list;
  global const Word *routine = (global const Word*)(list + step->routine), *next = routine;
  for (bool goes_on = true; goes_on;) {
    Word word;
    while ((word = *next++).opcode > Exchange) {
      if (word.opcode >= Copy) {
        FOR_CHUNKS {
          Cell *const result = &CELL(result), *const a = &CELL(a), *const b = &CELL(b);
          switch (word.opcode) {
            case Copy: *result = *a; break;
            // Keeps the bits that d says, with their sign if c is not 0.
            case Wrap: {
              const long kept = (1L << word.d) - 1, sign = (long)word.c << (word.d - 1);
              result->wide = ((a->wide & kept) ^ sign) - sign;
              break;
            }
            case Inside: result->wide = (Wide)masks[k] & (Wide)1 << LANE_NUMBERS; break;
            case Where: result->wide = CELL(c).wide != 0 ? a->wide : b->wide; break;
            case WhereFloat: result->narrow = to_int(CELL(c).wide != 0) != 0 ? a->narrow : b->narrow; break;
            OPERATIONS
          }
        }
        continue;
      }

      // These go to the place of an access, or c items beyond it. If b is not 0, each lane of a load
      // goes on b times as far as register a says.
      if (word.opcode >= Position) {
        global const long* const access = NUMBERS;
        global uchar* const memory = table[access[0]];
        const Index stride = access[2 + vector_axis];
        FOR_CHUNKS {
          Cell *const result = &CELL(result), *const a = &CELL(a);
          Index place = (Index)access[1] + word.c;
          FOR_AXES place += at[axis][k] * (Index)access[2 + axis];
          if (LANES > 1 && masks[k] == ALL_LANES && stride == 1 && word.b == 0) {
            switch (word.opcode) {
              case Load8: result->wide = to_long(CHUNK(uchar)); continue;
              case Load32: result->wide = to_long(CHUNK(uint)); continue;
              case Load64: result->wide = CHUNK(long); continue;
              case LoadFloat: result->narrow = CHUNK(int); continue;
              case Store64: CHUNK(long) = a->wide; continue;
              case StoreFloat: CHUNK(int) = a->narrow; continue;
            }
          }
          FOR_LANES {
            const Index item = place + lane * stride + (word.b == 0 ? 0 : word.b * (Index)a->wide_lanes[lane]);
            if ((masks[k] >> lane & 1) == 0) {
              if (word.opcode == LoadFloat) result->narrow_lanes[lane] = 0;
              if (word.opcode < LoadFloat) result->wide_lanes[lane] = 0;
              continue;
            }
            switch (word.opcode) {
              case Position: result->wide_lanes[lane] = item; break;
              case Load8: result->wide_lanes[lane] = ITEMS(uchar)[item]; break;
              case Load16: result->wide_lanes[lane] = ITEMS(ushort)[item]; break;
              case Load32: result->wide_lanes[lane] = ITEMS(uint)[item]; break;
              case Load64: result->wide_lanes[lane] = ITEMS(long)[item]; break;
              case LoadFloat: result->narrow_lanes[lane] = ITEMS(int)[item]; break;
              case Store8: ITEMS(uchar)[item] = a->wide_lanes[lane]; break;
              case Store16: ITEMS(ushort)[item] = a->wide_lanes[lane]; break;
              case Store32: ITEMS(uint)[item] = a->wide_lanes[lane]; break;
              case Store64: ITEMS(long)[item] = a->wide_lanes[lane]; break;
              default: ITEMS(int)[item] = a->narrow_lanes[lane];
            }
          }
        }
        continue;
      }

      // Field e is the target of every jump but Enter's.
      switch (word.opcode) {
        // Jumps to the Rows at the end of the routine.
        case Start: {
          rank = step->rank;
          vector_axis = step->vector_axis;
          team_shift = step->team_shift;
          const uint member_shift = step->member_shift;
          member = self >> member_shift & ((1u << team_shift) - 1);
          slot = member_shift > 0 ? self & ((1u << member_shift) - 1) : self >> team_shift;
          // The launch may be a slice, whose offset get_group_id() leaves out.
          const Index group = get_group_id(0) + get_global_offset(0) / GROUP;
          row = (group * (GROUP >> team_shift) + slot) * (Index)step->span;
          end_row = min((Index)step->rows, row + (Index)step->reach);
          row -= (Index)step->leap;
          next = routine + word.e;
          break;
        }
        // Jumps back for up to a more rows. A team without one must still reach its group's barriers.
        case Rows:
          row += (Index)step->leap;
          if (row - (team_shift > 0 ? slot : 0) < end_row) next = routine + word.e;
          count = min((Index)word.a, end_row - row);
          tick = 0;
          break;
        // Starts a pass, with a tick for each of the 2^a pieces of each step. Jumps if there is none.
        case Columns: {
          const Index part = step->part_steps, begin = part > 0 ? at[0][0] * part : 0;
          const Index end = part > 0 ? min((Index)step->steps, begin + part) : (Index)step->steps;
          first_step = begin + member;
          tick = 0;
          ticks = row < end_row && first_step < end ? (((end - first_step - 1) >> team_shift) + 1) << word.a : 0;
          if (ticks == 0) next = routine + word.e;
          break;
        }
        // Finds the coordinates of the rows or, if b is not 0, of up to b ticks with a as in Columns.
        case Locate: {
          const bool in_pass = word.b != 0;
          const uint row_axes = step->row_axes;
          if (in_pass) count = min((Index)word.b, ticks - tick);
          FOR_CHUNKS {
            Index rest = in_pass ? first_step + ((tick + k) >> word.a << team_shift) : 0;
            ROLLED for (uint axis = rank; axis-- > 0;) {
              if (axis + 1 == row_axes) rest = in_pass ? row : row + k;
              Index own = rest;
              if (axis != 0 && axis != row_axes) {
                const Index steps = ((global const long*)(step + 1))[axis];
                rest /= steps;
                own -= rest * steps;
              }
              at[axis][k] = own;
            }
            const Index piece = (tick + k) & ((1u << word.a) - 1);
            at[vector_axis][k] = at[vector_axis][k] * (Index)step->step_pitch + piece * (Index)step->piece_pitch;
          }
          break;
        }
        // Sets the masks for a box, and jumps to b if that is not 0 and no lane is inside. If a is
        // not 0, only the first member of a team has any.
        case Enter: {
          global const long* const box = NUMBERS;
          const uint allowed = row < end_row && (word.a == 0 || member == 0) ? ALL_LANES : 0;
          uint any = 0;
          FOR_CHUNKS {
            uint mask = allowed;
            FOR_AXES {
              const long first = box[2 * axis] - at[axis][k], end = first + box[2 * axis + 1];
              if (first > 0 || end < LANES) {
                const long width = axis == vector_axis ? LANES : 1;
                const uint inside = (1u << clamp(end, 0L, width)) - (1u << clamp(first, 0L, width));
                mask &= width > 1 ? inside : -inside;
              }
            }
            any |= masks[k] = mask;
          }
          if (any == 0 && word.b != 0) next = routine + word.b;
          break;
        }
        // Ends a tile, and jumps back unless that also ends the pass, or a block of a + 1 ticks.
        case Next:
          tick += DEPTH > 1 ? count : 1;
          count = 1;
          if (tick < ticks && (word.a == 0xFFFF || (tick & word.a) != 0)) next = routine + word.e;
          break;
        case Again:
          if (tick < ticks) next = routine + word.e;
          break;
        // These two fill a whole register.
        case Constant:
        case Literal: {
          const long bits = word.opcode == Constant ? *NUMBERS : as_long((ushort4)(word.a, word.b, word.c, word.d));
          ROLLED for (uint k = 0; k <= word.result % (1 << LENGTH_BITS); ++k) CELL(result).wide = bits;
          break;
        }
#if LANES > 1
        // Each lane of one cell takes the lane (lane & b) ^ c of register a. They are floats if e is not 0.
        case Shuffle: {
          const uint k = 0;
          FOR_LANES {
            const uint source = (lane & word.b) ^ word.c;
            if (word.e != 0) CELL(result).narrow_lanes[lane] = CELL(a).narrow_lanes[source];
            if (word.e == 0) CELL(result).wide_lanes[lane] = CELL(a).wide_lanes[source];
          }
          break;
        }
#endif
      }
    }

    // Exchange takes register a of the member whose number is (member & b) * c ^ d, if there is
    // one. It is a float if e is not 0.
#if GROUP > 1
    const uint k = 0;
    if (word.opcode == Exchange) exchanged[turn][self] = word.e != 0 ? CELL(a).narrow : CELL(a).wide;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint source = (member & word.b) * word.c ^ word.d;
    if (word.opcode == Exchange && source >> team_shift == 0)
      CELL(result).wide = exchanged[turn][self + ((source - member) << step->member_shift)];
    turn ^= 1;
#endif
    if (word.opcode == End) {
      goes_on = step->next != 0;
      step = (global const Step*)(list + step->next);
      next = routine = (global const Word*)(list + step->routine);
    }
  }
}
