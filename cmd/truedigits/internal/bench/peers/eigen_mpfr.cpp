// eigen_mpfr FILE.npy BITS: Eigen's BDCSVD in MPFR's numbers.

#include <unsupported/Eigen/MPRealSupport>

#include "eigen_svd.h"

int main(int argc, char** argv) {
  if (argc != 3) fail("usage: eigen_mpfr FILE.npy BITS");
  mpfr::mpreal::set_default_prec(std::stol(argv[2]));
  time_svd<mpfr::mpreal>(read_npy(argv[1]), [](const mpfr::mpreal& x) { return x.toString(); });
}
