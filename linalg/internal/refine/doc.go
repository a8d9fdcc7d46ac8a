// Package refine finds the candidates that package certificate judges: first
// guesses, Newton steps, and the precision that each should take. Nothing here is
// trusted. A fault in this package can cost time, or leave values unresolved, but
// cannot make a bound false.
package refine
