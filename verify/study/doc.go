// Package study repeats the experiments of two papers with proved numbers, and
// sweeps a regression across m ≈ n features:
//
//   - S. Martin, "The Numerical Stability of Kernel Methods".
//   - C. Ma, L. Wu and W. E, "The Slow Deterioration of the Generalization Error of
//     the Random Feature Model".
//
// A study is a list of independent cells. Each runs an audit on data made from its
// own parameters and seed, so its result does not depend on which other cells run,
// or in what order. The true values of a cell are proved, and kept as the nearest
// float64 of their midpoints. What is made from them (medians, fitted constants,
// verdicts on claims) describes the seeds that were drawn, and is no proof.
//
// Points on a sphere are rounded to multiples of 2⁻²⁰, as the directions of random
// features are. A feature matrix is then exact in float64, so whatever a route loses
// is its own doing.
//
// Stored cells are found by name. A change to what a cell measures must change its name.
package study
