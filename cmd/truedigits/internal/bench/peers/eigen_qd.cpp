// eigen_qd FILE.npy: Eigen's BDCSVD in QD's double-double numbers.

// Eigen converts indices to scalars, and dd_real has a constructor from int but none from long.
#define EIGEN_DEFAULT_DENSE_INDEX_TYPE int
// Debian's QD is configured without FMA, which makes an exact product two operations instead of 17.
#define QD_FMA(a, b, c) __builtin_fma(a, b, c)
#define QD_FMS(a, b, c) __builtin_fma(a, b, -(c))

#include <qd/dd_real.h>

#include <Eigen/Core>

template <>
struct Eigen::NumTraits<dd_real> : Eigen::GenericNumTraits<dd_real> {
  enum { RequireInitialization = 0, ReadCost = 2, AddCost = 11, MulCost = 9 };

  static dd_real dummy_precision() { return 1e-28; }
};

#include "eigen_svd.h"

int main(int argc, char** argv) {
  if (argc != 2) fail("usage: eigen_qd FILE.npy");
  time_svd<dd_real>(read_npy(argv[1]), [](const dd_real& x) { return x.to_string(33); });
}
