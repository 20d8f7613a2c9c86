// How the kernels of a scatter read their entries. Entry k sends a row of values to the items at
// places[k] + columns[j].

#ifdef load0
#define PLACE(k) load0(k)
#else
#define PLACE(k) places[k]
#endif

#ifdef load1
#define HAS_COLUMNS 1
#define COLUMN(j) load1(j)
#else
#define HAS_COLUMNS columns
#define COLUMN(j) columns[j]
#endif

#ifdef load2
#define VALUE_IN(place) load2(place)
#else
#define VALUE_IN(place) read_T(values, place)
#endif
#define VALUE_AT(row, column) VALUE_IN((row) * row_stride + (column) * column_stride)
