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

/// What the standard asks of a std::mdspan of rank 2, as far as Claret uses it.
template <class T>
struct Matrix {
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using data_handle_type = T*;
  using reference = T&;

  static constexpr std::size_t rank() { return 2; }
  static constexpr bool is_always_strided() { return true; }
  T* data_handle() const { return first; }
  int extent(std::size_t axis) const { return extents[axis]; }
  int stride(std::size_t axis) const { return strides[axis]; }

  T* first;
  std::array<int, 2> extents;
  std::array<int, 2> strides;
};

TEST(host_memory, AnMdspanIsTakenByItsIndices) {
  Items host = ramp(12);
  std::vector<float> own(host.begin(), host.end());
  const Matrix<float> by_rows{own.data(), {2, 3}, {3, 1}};
  const Matrix<float> by_columns{own.data(), {2, 3}, {1, 2}};
  const Matrix<float> block{own.data() + 1, {2, 3}, {6, 2}};
  EXPECT_SHAPE(cr::to_device(by_rows), 2, 3);
  for (const cr::Order order : {cr::Order::C, cr::Order::F}) {
    EXPECT_ITEMS(cr::to_device(by_rows, {.order = order}), 0, 1, 2, 3, 4, 5);
    EXPECT_ITEMS(cr::to_device(by_columns, {2, 3}, {.order = order}), 0, 2, 4, 1, 3, 5);
    EXPECT_ITEMS(cr::to_device(block, cr::int32, {.order = order}), 1, 3, 5, 7, 9, 11);
  }
  EXPECT_ITEMS(cr::to_device(Matrix<const float>{own.data(), {2, 2}, {4, 1}}), 0, 1, 4, 5);

  Array a = cr::zeros({2, 3}, cr::float32);
  a.set(block);
  a.get_async(by_columns).wait();
  EXPECT_TRUE(same({own.begin(), own.begin() + 6}, {1, 7, 3, 9, 5, 11}));
  (-a).get(block);
  EXPECT_TRUE(same({own.begin(), own.end()}, {1, -1, 3, -3, 5, -5, 6, -7, 8, -9, 10, -11}));
  EXPECT_ERROR(ValueError, "shape (3, 2), but the mdspan has (2, 3)", a.T().get(by_columns));
  EXPECT_ERROR(ValueError, "the mdspan has (2, 3)", cr::to_device(block, {3, 2}));
}

TEST(host_memory, AViewIsFollowedThroughItsIterators) {
  EXPECT_ITEMS(cr::to_device(Picked{{1, 3, 5}}), 10, 30, 50);
  EXPECT_ITEMS(cr::to_device(Picked{{2, 1, 0}}), 20, 10, 0);
  EXPECT_ITEMS(cr::to_device(Picked{{4}}), 40);
  EXPECT_ERROR(ValueError, "not evenly spaced", cr::to_device(Picked{{0, 1, 5}}));
}

} // namespace
