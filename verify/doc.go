// Package verify tells how many digits of a linear algebra result are true.
//
// Each audit ([SVD], [Eig], [PCA], [KernelPCA], [LeastSquares], [Flow], [SVM])
// runs some routes in machine precision, proves a reference, compares the two,
// and returns findings: plain data that package reports renders. A result
// computed elsewhere is audited as the route "result".
//
// # Conventions
//
// Rows are samples and columns are features. The problem is the float64 entries
// as they are, unless a [Data] says otherwise.
//
// An [Enclosure] and a gate's [Verdict] are proved. A [Number] is a measurement
// or an estimate, as its field says.
//
// A gate that fails is a finding, not an error. A route that overflows says so,
// and the others still run. If the reference cannot be proved, the error wraps
// [ErrNotProved] and comes with findings that are not certified.
//
// A cancelled audit returns at once, but a gonum factorisation that it started
// runs on to its end. The data must not change until then.
package verify
