// The whole product, in a single work-item.
kernel void multiply(global const float* a, global const float* b, global float* out, int count) {
  for (int i = 0; i < count; ++i) out[i] = a[i] * b[i];
}
