// Package linalg is linear algebra in any precision, with proved error bounds:
// products, symmetric eigenproblems, the SVD, linear systems and exact rank.
//
// # Conventions
//
// A [Matrix] is a ball of matrices: a midpoint in binary fixed point and one
// radius, in the 2-norm. Every operation returns a ball that contains the exact
// result for all matrices in its arguments. Matrices are immutable and safe to
// share between goroutines. Shapes that do not fit together panic.
//
// A bits argument is the precision of a result relative to the largest entries
// of the arguments, not to each entry. With [Exact] nothing is rounded.
//
// An operation that takes a context but returns no error returns an infinite
// radius once the context is cancelled.
//
// Results do not depend on the number of threads. Products do not depend on the
// processor either. A decomposition starts from a float64 guess, whose last bits
// do; its midpoints may then differ beyond the digits asked for, and each is true.
//
// # Guess, then prove
//
// [SymmetricEigen] and [SVD] refine a float64 guess by Newton steps that are all
// matrix products. None of that is trusted: the bounds come from a certificate,
// which takes only the matrix and the candidate vectors. The precision rises until
// they are narrow enough, or up to a cap.
//
// What is proved rests on this package and on four below it: internal/fixed and
// internal/sliced have the exact products, internal/rank the exact ranks, and
// internal/certificate the theorems. The heuristics are all in internal/refine.
package linalg
