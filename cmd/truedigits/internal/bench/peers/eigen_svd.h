// Eigen's divide-and-conquer SVD in any scalar type.
#pragma once

#include <Eigen/SVD>

#include "peer.h"

// Times the SVD with U and V, and prints the smallest singular value as decimal(value) spells it.
template <typename Scalar, typename Decimal>
void time_svd(const Input& input, Decimal decimal) {
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  Matrix a(input.rows, input.cols);
  for (int i = 0; i < input.rows; i++) {
    for (int j = 0; j < input.cols; j++) a(i, j) = Scalar(input.at(i, j));
  }
  Stopwatch watch;
  Eigen::BDCSVD<Matrix> svd(a, Eigen::ComputeThinU | Eigen::ComputeThinV);
  watch.stop();
  if (svd.info() != Eigen::Success) fail("the SVD did not converge");
  watch.print(decimal(svd.singularValues()(svd.singularValues().size() - 1)));
}
