// Package lstsq is the audit of least squares.
//
// A [Model] is what the caller asks for. Its design (design.go) turns that into an exact
// [trajectory.Table], and the table's exact sums into a system. The solution is the end
// of that system's path (reference.go), and the statistics follow from the same modes
// (statistics.go). A tall problem reads its rows only to form the sums, to give fitted
// values, and to run the routes.
//
// An [Answer] is arranged in the model's order (answer.go) and measured (measure.go,
// stability.go). If it is off, neighbours.go proposes the problems that it may have been
// meant for, losses.go the known ways of losing digits, and changes.go the remedies.
package lstsq
