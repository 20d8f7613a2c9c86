// Each kernel reports one of the launch's sizes along a dimension.

kernel void global_size(global int* items, int dimension) {
  items[get_global_id(0)] = get_global_size(dimension);
}

kernel void local_size(global int* items, int dimension) {
  items[get_global_id(0)] = get_local_size(dimension);
}

kernel void num_groups(global int* items, int dimension) {
  items[get_global_id(0)] = get_num_groups(dimension);
}
