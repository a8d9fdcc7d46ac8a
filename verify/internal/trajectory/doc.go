// Package trajectory encloses the path of gradient flow, or of gradient descent,
// on ‖Φa − y‖² + ρ‖a‖² from a = 0. Its end is the least-squares solution of
// minimum norm.
//
// Φ is n×m. Its Gram matrix on the shorter side is formed exactly, so squaring
// the condition number costs bits but no accuracy. With that matrix's nonzero
// eigenvalues Λ and their vectors Q, and g(λ) = (1 − exp(−(λ+ρ)t/(mn)))/(λ+ρ),
//
//	a = Q·g(Λ)·Qᵀ·Φᵀy   if n ≥ m,        a = Φᵀ·Q·g(Λ)·Qᵀ·y   if n < m.
//
// Both are evaluated in ball arithmetic, and Φ is only ever read in blocks.
//
// Eigenvalues that cannot be told apart share one ball, and on their subspace Λ is
// some symmetric matrix with its spectrum in that ball. Then f(Λ) is within the
// radius of f(ball) of a multiple of I, and pᵀf(Λ)p lies in f(ball)·‖p‖², so no
// bound here needs individual vectors.
package trajectory
