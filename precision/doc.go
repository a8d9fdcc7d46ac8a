// Package precision is arbitrary-precision arithmetic with proved error bounds.
//
// A [Ball] is a midpoint and a radius. Every operation returns a ball that
// contains the exact result for every choice of points in its arguments. A
// [Bound] is a cheap 53-bit magnitude with directed rounding, for radii, norms
// and the other terms of an error estimate.
//
// # Conventions
//
// Balls and bounds are immutable values, safe to share between goroutines, and
// their zero values are 0. No function keeps or changes a math/big argument.
//
// A prec argument is the number of bits in the result's midpoint. The rounding
// error goes into the radius, so exact arithmetic on exact balls gives radius 0.
//
// A result that is undefined for some point of an argument (a quotient by a
// ball that holds 0, the logarithm of one that reaches 0) has an infinite
// radius, and so has everything computed from it. Nothing panics.
//
// Magnitudes range from 2^−E to 2^E with E = 2³¹ − 2²⁶, just inside the range of
// big.Float. A ball above that range has an infinite radius; one below it is
// 0 ± 2^−E.
package precision
