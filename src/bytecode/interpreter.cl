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
  long routine, next, rank, row_axes, vector_axis, vector_extent, across_axis, rows, span, reach, leap, steps;
  long part_steps, team_shift, member_shift, step_pitch, piece_pitch, fault;
} Step;

#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")
#define FOR_AXES ROLLED for (uint axis = 0; axis < rank; ++axis)
#define FOR_CHUNKS ROLLED for (uint k = DEPTH > 1 ? first_chunk : 0; k < end_chunk && k < DEPTH; ++k)
#define CELL(field) cells[(word.field >> LENGTH_BITS) + ((piece + k) & word.field % (1 << LENGTH_BITS))]
#define OPERANDS Cell *const result = &CELL(result), *const a = &CELL(a), *const b = &CELL(b);
// Fields d and e give a place among the step's numbers.
#define NUMBERS ((global const long*)step + (word.d | (uint)word.e << 16))
#define ITEMS(Item) ((global Item*)memory)
#define CHUNK(Item) ((global Item##_chunk*)(ITEMS(Item) + place))->items
// How far a chunk lies from the tile's start, in items along the vector axis and in steps across it.
#define ALONG ((k & along_mask) * LANES)
#define ACROSS ((k & ~along_mask) >> piece_shift)
#define LIVE_LANES ((Narrow)(LANE_NUMBERS) >= (int)(low - ALONG) && (Narrow)(LANE_NUMBERS) < (int)(high - ALONG))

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
  // The tile starts at these coordinates and has `count` chunks. Instructions work on some of those,
  // whose items from `low` up to `high` along the vector axis are live.
  Index at[MAX_RANK];
  uint count = 1, first_chunk = 0, end_chunk = 0, low = 0, high = 0, along_mask = ~0u, piece_shift = 0;
  // A pass has a tick for each piece of each step. `piece` is that of the tile's first chunk.
  Index row = 0, end_row = 0, first_step = 0, tick = 0, ticks = 0;
  uint piece = 0, rank = 0, vector_axis = 0, team_shift = 0, member = 0, slot = 0;

  global const Step* step = (global const Step*)list;
  global const Word *routine = (global const Word*)(list + step->routine), *next = routine;
  for (bool goes_on = true; goes_on;) {
    Word word;
    while ((word = *next++).opcode > Exchange) {
      if (word.opcode >= Choose) {
        // With c, these two first make all the tile's chunks the ones to work on.
        if (word.opcode <= ChooseFloat && word.c != 0) end_chunk = count;
        switch (word.opcode) { FREQUENT_OPERATIONS }
        FOR_CHUNKS {
          OPERANDS
          switch (word.opcode) {
            case Choose: result->wide = to_long(LIVE_LANES) ? a->wide : b->wide; break;
            case ChooseFloat: result->narrow = LIVE_LANES ? a->narrow : b->narrow; break;
            case Copy: *result = *a; break;
            // Keeps the bits that d says, with their sign if c is not 0.
            case Wrap: {
              const long kept = (1L << word.d) - 1, sign = (long)word.c << (word.d - 1);
              result->wide = ((a->wide & kept) ^ sign) - sign;
              break;
            }
            case Where: result->wide = CELL(c).wide != 0 ? a->wide : b->wide; break;
            case WhereFloat: result->narrow = to_int(CELL(c).wide != 0) != 0 ? a->narrow : b->narrow; break;
            OTHER_OPERATIONS
          }
        }
        continue;
      }

      // These go to the place of an access, or c items beyond it. If b is not 0, each lane of a load
      // goes on b times as far as register a says.
      if (word.opcode >= Position) {
        global const long* const access = NUMBERS;
        global uchar* const memory = table[access[0]];
        const Index stride = access[2 + vector_axis], pitch = DEPTH > 1 ? access[2 + step->across_axis] : 0;
        Index start = (Index)access[1] + word.c;
        FOR_AXES start += at[axis] * (Index)access[2 + axis];
        FOR_CHUNKS {
          Cell *const result = &CELL(result), *const a = &CELL(a);
          const Index place = start + ALONG * stride + ACROSS * pitch;
          const int first = max((int)(low - ALONG), 0), end = min((int)(high - ALONG), LANES);
#if LANES > 1
          if (end - first == LANES && stride == 1 && word.b == 0) {
            switch (word.opcode) {
              case Load8: result->wide = to_long(CHUNK(uchar)); continue;
              case Load32: result->wide = to_long(CHUNK(uint)); continue;
              case Load64: result->wide = CHUNK(long); continue;
              case LoadFloat: result->narrow = CHUNK(int); continue;
              case Store64: CHUNK(long) = a->wide; continue;
              case StoreFloat: CHUNK(int) = a->narrow; continue;
            }
          } else if (first < end && word.b == 0) {
            // The lanes that are not live repeat one that is.
            const Places places = place + to_index(clamp((Narrow)(LANE_NUMBERS), (Narrow)first, (Narrow)(end - 1))) * stride;
            switch (word.opcode) {
              case Load64: result->wide = (Wide)(AT_PLACES(long)); continue;
              case LoadFloat: result->narrow = (Narrow)(AT_PLACES(int)); continue;
            }
          }
#endif
          ROLLED for (int lane = first; lane < end; ++lane) {
            const Index item = place + lane * stride + (word.b == 0 ? 0 : word.b * (Index)a->wide_lanes[lane]);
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
        // Jumps back for the next row. A team without one must still reach its group's barriers, at d.
        case Rows:
          row += (Index)step->leap;
          if (row < end_row) {
            next = routine + word.e;
          } else if (word.d != 0 && row - slot < end_row) {
            next = routine + word.d;
          }
          break;
        // Jumps in all members of a team but the first.
        case Follow:
          if (member != 0) next = routine + word.e;
          break;
        // Starts a pass whose steps have 2^a pieces, and jumps if it has no ticks.
        case Columns: {
          const Index part = step->part_steps, begin = part > 0 ? at[0] * part : 0;
          const Index end = part > 0 ? min((Index)step->steps, begin + part) : (Index)step->steps;
          first_step = begin + member;
          tick = first_chunk = 0;
          end_chunk = 1;
          ticks = first_step < end ? (((end - first_step - 1) >> team_shift) + 1) << word.a : 0;
          if (ticks == 0) next = routine + word.e;
          break;
        }
        // Finds a tile of up to b chunks in the row or, if c is not 0, at the current tick. That one
        // stays within a block of c ticks.
        case Locate: {
          const uint row_axes = step->row_axes;
          global const long* const counts = (global const long*)(step + 1);
          Index rest = word.c != 0 ? first_step + (tick >> word.a << team_shift) : 0;
          ROLLED for (uint axis = rank; axis-- > 0;) {
            if (axis + 1 == row_axes) rest = row;
            at[axis] = rest;
            if (axis == 0 || axis == row_axes) continue;
            rest /= (Index)counts[axis];
            at[axis] -= rest * (Index)counts[axis];
          }
          piece_shift = word.a;
          piece = word.c != 0 ? tick & ((1u << piece_shift) - 1) : 0;
          count = DEPTH > 1 ? word.b : 1;
          along_mask = ~0u;
          if (DEPTH > 1 && word.c != 0 && vector_axis >= row_axes) {
            const uint axis = step->across_axis;
            const Index run = (((Index)counts[axis] - at[axis]) << piece_shift) - piece;
            count = min(min((Index)min(count, word.c - (uint)tick % word.c), run), ticks - tick);
            if (axis != vector_axis && count > 1) along_mask = (1u << piece_shift) - 1;
          }
          const Index first = at[vector_axis] = at[vector_axis] * (Index)step->step_pitch + piece * (Index)step->piece_pitch;
          const Index extent = step->vector_extent;
          low = first_chunk = 0;
          high = first < extent ? min((Index)(count * LANES), extent - first) : 0;
          end_chunk = along_mask == ~0u ? (high + LANES - 1) / LANES : count;
          break;
        }
        // Leaves live the items in a box, and jumps to b if that is not 0 and there are none.
        case Enter: {
          global const long* const box = NUMBERS;
          const bool goes_across = DEPTH > 1 && along_mask != ~0u;
          bool is_inside = true;
          FOR_AXES {
            const long reach = axis == vector_axis ? count * LANES : goes_across && axis == step->across_axis ? count >> piece_shift : 1;
            const long offset = box[2 * axis] - at[axis];
            const uint first = clamp(offset, 0L, reach), end = clamp(offset + box[2 * axis + 1], 0L, reach);
            is_inside = is_inside && first < end;
            if (axis == vector_axis) {
              low = first;
              high = end;
            }
            if (axis == (goes_across ? step->across_axis : vector_axis)) {
              first_chunk = goes_across ? first << piece_shift : first / LANES;
              end_chunk = goes_across ? end << piece_shift : (end + LANES - 1) / LANES;
            }
          }
          if (is_inside) break;
          first_chunk = end_chunk = high = 0;
          if (word.b != 0) next = routine + word.b;
          break;
        }
        // Ends a tile, and jumps back unless that also ends the pass, or a block of c ticks. If b is not
        // 0, the tile went along the columns, and what follows is for the row's one chunk.
        case Next:
          tick += word.b != 0 ? count : 1;
          if (word.b != 0) {
            first_chunk = 0;
            end_chunk = 1;
          }
          if (tick < ticks && (word.c == 0 || (tick & (word.c - 1)) != 0)) next = routine + word.e;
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
          ROLLED for (uint lane = 0; lane < LANES; ++lane) {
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
