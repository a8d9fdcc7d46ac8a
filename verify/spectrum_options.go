package verify

import (
	"gonum.org/v1/gonum/mat"
)

// SpectrumOptions are the settings of SVD, Eig, PCA and KernelPCA.
type SpectrumOptions struct {
	Options
	// Result, if not nil, is audited as the route "result".
	Result *Result
	// Top, if positive, is a gate: Result must have at least this many values,
	// and the other gates look at the first Top only.
	Top int
	// Triangle (Eig) is "lower" or "upper" to read only that half of the matrix.
	// By default the lower is read, and the upper must agree with it to rounding.
	Triangle string
	// Standardize (PCA) divides each centred column by its standard deviation.
	Standardize bool
	// Kernel (KernelPCA) is the kernel, and NoCenter skips centring its matrix.
	Kernel   Kernel
	NoCenter bool
}

// Result is a decomposition computed elsewhere: thin, full or only the top k.
type Result struct {
	// Values are singular values, or eigenvalues in any order.
	Values []float64
	// U has the left singular vectors or the eigenvectors as columns, or is nil.
	U mat.Matrix
	// Vh has the right singular vectors as rows, or is nil.
	Vh mat.Matrix
	// Precision is the format that the result was stored in.
	Precision Precision
	Origin    Origin
}
