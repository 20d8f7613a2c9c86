// A small matrix lives in local memory, with a team of SIDE work-items. Each of those lanes has one
// column, or at times one row. A team past the end of the stack works on zeros, and stores nothing.

#define TEAMS (GROUP / SIDE)
#define CELLS (SIDE * (SIDE + 1))
#define CELL(cells, i, j) cells[(i) * (SIDE + 1) + (j)]

#define JOIN_TEAM(tasks)                                                                          \
  const uint lane = get_local_id(0) % SIDE, team = get_local_id(0) / SIDE;                        \
  const X task = group_id() * TEAMS + team;                                                       \
  const bool is_live = task < (tasks)

// Declares an array in local memory that belongs to the team.
#define SHARED(Type, name, count)                                                                 \
  local Type name##_of_teams[TEAMS * (count)];                                                    \
  local Type* const name = name##_of_teams + team * (count)

// Each lane moves its own column. `item` is an expression of the row i. A load pads with zeros.
#define LOAD(cells, rows, columns, item)                                                          \
  for (uint i = 0; i < SIDE; ++i)                                                                 \
    CELL(cells, i, lane) = is_live && i < (rows) && lane < (columns) ? (item) : ZERO
#define STORE(a, rows, columns, column, item)                                                     \
  if (is_live && lane < (columns))                                                                \
    for (uint i = 0; i < (rows); ++i) AT(a, i, column) = (item)
