// Package svm proves the optimum of the SVM dual, runs machine-precision solvers
// on it, and measures their answers.
//
// # The problem
//
// With β = yα, minimise ½ βᵀKβ − yᵀβ subject to Σβ = 0 and 0 ≤ α ≤ C. The decision
// values are f = Kβ + b. If K is semidefinite on Σβ = 0, a feasible β is optimal
// exactly when some b gives the slacks s = y·f − 1 these signs (KKT): s ≥ 0 where
// α = 0, s = 0 where 0 < α < C, and s ≤ 0 where α = C. All optima share Kβ up to
// a constant, and so w and the set of best biases.
//
// # Guess, then prove
//
// The active-set method in search.go guesses where each α lies: at 0, free or at
// C. Nothing else of it is trusted. The certificates take that partition, solve
// for the free α and check the signs: certificate.go in balls, and exact.go in
// rationals, which also decides ties. If both fail, the precision doubles.
package svm
