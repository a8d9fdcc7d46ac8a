// Package verify tells how many digits of a linear algebra result are true.
//
//	var svd mat.SVD
//	svd.Factorize(x, mat.SVDNone)
//	found, err := verify.SVD(ctx, x, verify.SpectrumOptions{
//		Result: &verify.Result{Values: svd.Values(nil)},
//	})
//	if err != nil {
//		return err
//	}
//	verdict := verify.Judgements(found)[0]
//	fmt.Println(verdict.Kind, verdict.Digits, verdict.Summary)
//
// Each audit runs some routes in machine precision, proves a reference, compares the
// two, and returns findings: plain data that package reports renders. A result computed
// elsewhere is audited as the route "result", and gets a [Judgement].
//
//	audit            findings     proves
//	SVD              Spectrum     singular values and vectors
//	Eig              Spectrum     those of a symmetric matrix or definite pencil
//	PCA, KernelPCA   Spectrum     principal components
//	LeastSquares     Fit          coefficients and their statistics
//	Flow             Trajectory   the path of gradient flow or descent
//	SVM              SVMFindings  the optimum of a support vector machine
//	Product          Comparison   products, covariances, distances and kernel matrices
//	Solve            Comparison   solutions, inverses, determinants and Cholesky factors
//	GaussianProcess  Comparison   Gaussian-process and kernel ridge regression
//	KernelFlow       Comparison   gradient flow at infinite width
//
// [Audits] lists their routes and arrays. Findings keep their proof: their method With
// judges further results on it, and [Header.Factors] gives the true answer.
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
// [ErrNotProved] and comes with findings that are not certified, whose gates are
// undecided.
//
// A cancelled audit returns at once, but a gonum factorisation that it started
// runs on to its end. The data must not change until then, nor while the findings'
// proof is in use.
package verify
