// Host memory of other libraries, whose items need not lie side by side.

#include "support.hpp"

#if __has_include(<eigen3/Eigen/Core>)
#include <eigen3/Eigen/Core>

TEST(host_memory, RowsAndBlocksOfAnEigenMatrixKeepTheirItems) {
  Eigen::MatrixXf m{{1, 2, 3}, {4, 5, 6}};
  EXPECT_ITEMS(cr::to_device(m.row(0)), 1, 2, 3);
  EXPECT_ITEMS(cr::to_device(m.col(1)), 2, 5);
  EXPECT_ITEMS(cr::to_device(m.diagonal()), 1, 5);
  EXPECT_ITEMS(cr::to_device(m, {2, 3}, {.order = cr::Order::F}), 1, 2, 3, 4, 5, 6);

  Array row = cr::to_device({7.0F, 8.0F, 9.0F});
  row.get(m.row(1));
  EXPECT_EQ(m, (Eigen::MatrixXf{{1, 2, 3}, {7, 8, 9}}));
  row.set(m.row(0));
  EXPECT_ITEMS(row, 1, 2, 3);
  auto first = m.row(0);
  EXPECT_ERROR(ValueError, "get_async: the host items have gaps", row.get_async(first));

  const Eigen::MatrixXf square{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  EXPECT_ITEMS(cr::to_device(square.block(1, 1, 2, 2)), 5, 8, 6, 9);
}
#endif

namespace {

/// A view whose data() is its parent's, and that only its iterator describes.
struct Picked {
  struct Iterator {
    const float& operator*() const { return items[*place]; }
    void operator++() { ++place; }

    const float* items;
    const int* place;
  };

  const float* data() const { return items.data(); }
  std::size_t size() const { return places.size(); }
  Iterator begin() const { return {data(), places.data()}; }

  std::vector<int> places;
  std::vector<float> items{0, 10, 20, 30, 40, 50};
};

TEST(host_memory, AViewIsFollowedThroughItsIterators) {
  EXPECT_ITEMS(cr::to_device(Picked{{1, 3, 5}}), 10, 30, 50);
  EXPECT_ITEMS(cr::to_device(Picked{{2, 1, 0}}), 20, 10, 0);
  EXPECT_ITEMS(cr::to_device(Picked{{4}}), 40);
  EXPECT_ERROR(ValueError, "not evenly spaced", cr::to_device(Picked{{0, 1, 5}}));
}

} // namespace
