// The product of two n x n matrices, in tiles that each work-group keeps in local memory.
//
//   claret run examples/tiled.cl --global 32x32 --local 16x16 \
//       a=float32:20x20:1 b=float32:20x20:arange out=float32:20x20 n=20

#ifndef TILE
#define TILE 16
#endif

kernel void multiply(global const float* a, global const float* b, global float* out, int n) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);

  float total = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE); // both tiles are now whole
    for (int k = 0; k < TILE; ++k) total += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE); // and nobody still reads them
  }
  if (row < n && column < n) out[row * n + column] = total;
}
