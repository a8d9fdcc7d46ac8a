// arb product N BITS: arb_mat_mul of two N×N matrices whose entries fill BITS bits.
// arb eigen FILE.npy BITS: the certified eigenvalues and right vectors of AᵀA.
// arb solve A.npy B.npy BITS, arb inverse A.npy BITS: arb_mat_solve and arb_mat_inv.
//
// Each run is one process, so nothing is freed.

#include <acb_mat.h>
#include <arb_mat.h>

#include <algorithm>

#include "peer.h"

namespace {

std::string midpoint(const arb_t x, slong bits) { return arf_get_str(arb_midref(x), bits / 3 + 2); }

// Sets entry (i, j) to √(first + i·n + j), rounded, with radius 0: Arb then skips the products of radii.
void init_roots(arb_mat_t a, slong n, slong first, slong bits) {
  arb_mat_init(a, n, n);
  for (slong i = 0; i < n; i++) {
    for (slong j = 0; j < n; j++) arf_sqrt_ui(arb_midref(arb_mat_entry(a, i, j)), first + i * n + j, bits, ARF_RND_NEAR);
  }
}

void time_product(slong n, slong bits) {
  arb_mat_t x, y, product;
  init_roots(x, n, n * n, bits);
  init_roots(y, n, 2 * n * n, bits);
  arb_mat_init(product, n, n);
  Stopwatch watch;
  arb_mat_mul(product, x, y, bits);
  watch.stop();
  watch.print(midpoint(arb_mat_entry(product, n - 1, 0), bits));
}

void init_input(arb_mat_t a, const Input& input) {
  arb_mat_init(a, input.rows, input.cols);
  for (int i = 0; i < input.rows; i++) {
    for (int j = 0; j < input.cols; j++) arb_set_d(arb_mat_entry(a, i, j), input.at(i, j));
  }
}

constexpr slong kBitsOf30Digits = 100;

// Inverts the matrix if there are no right-hand sides.
void time_solve(const Input& matrix, const Input* right_sides, slong bits) {
  arb_mat_t a, b, x;
  init_input(a, matrix);
  if (right_sides) init_input(b, *right_sides);
  arb_mat_init(x, matrix.rows, right_sides ? right_sides->cols : matrix.rows);
  Stopwatch watch;
  const bool proved = right_sides ? arb_mat_solve(x, a, b, bits) : arb_mat_inv(x, a, bits);
  watch.stop();
  if (!proved) fail("Arb could not prove the matrix invertible");
  slong least = bits;
  for (slong i = 0; i < arb_mat_nrows(x); i++) {
    for (slong j = 0; j < arb_mat_ncols(x); j++) least = std::min(least, arb_rel_accuracy_bits(arb_mat_entry(x, i, j)));
  }
  if (least < kBitsOf30Digits) fail("Arb proved only " + std::to_string(least) + " bits of some entry");
  watch.print(midpoint(arb_mat_entry(x, 0, 0), bits));
}

void time_eigen(const Input& input, slong bits) {
  const slong n = input.cols;
  arb_mat_t a, transposed, real_gram;
  init_input(a, input);
  arb_mat_init(transposed, n, input.rows);
  arb_mat_init(real_gram, n, n);
  acb_mat_t gram, guessed_vectors, vectors;
  acb_mat_init(gram, n, n);
  acb_mat_init(guessed_vectors, n, n);
  acb_mat_init(vectors, n, n);
  acb_ptr guessed_values = _acb_vec_init(n), values = _acb_vec_init(n);

  Stopwatch watch;
  arb_mat_transpose(transposed, a);
  arb_mat_mul(real_gram, transposed, a, bits);
  acb_mat_set_arb_mat(gram, real_gram);
  acb_mat_approx_eig_qr(guessed_values, nullptr, guessed_vectors, gram, nullptr, 0, bits);
  const bool proved = acb_mat_eig_simple(values, nullptr, vectors, gram, guessed_values, guessed_vectors, bits);
  watch.stop();
  if (!proved) fail("Arb could not isolate the eigenvalues");

  arb_ptr smallest = acb_realref(values);
  for (slong i = 1; i < n; i++) {
    if (arb_lt(acb_realref(values + i), smallest)) smallest = acb_realref(values + i);
  }
  arb_sqrt(smallest, smallest, bits);
  watch.print(midpoint(smallest, bits));
}

}  // namespace

int main(int argc, char** argv) {
  const std::string work = argc >= 4 ? argv[1] : "";
  if (work == "solve" && argc == 5) {
    const Input right_sides = read_npy(argv[3]);
    time_solve(read_npy(argv[2]), &right_sides, std::stol(argv[4]));
  } else if (work == "inverse") {
    time_solve(read_npy(argv[2]), nullptr, std::stol(argv[3]));
  } else if (work == "product") {
    time_product(std::stol(argv[2]), std::stol(argv[3]));
  } else if (work == "eigen") {
    time_eigen(read_npy(argv[2]), std::stol(argv[3]));
  } else {
    fail("usage: arb product N BITS, arb eigen|inverse FILE.npy BITS, or arb solve A.npy B.npy BITS");
  }
}
