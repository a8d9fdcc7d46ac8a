package verify

import (
	"math/big"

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

// Kernel is a kernel function with scikit-learn's parameters.
type Kernel struct {
	// Name is "linear", "poly", "rbf", "sigmoid" or "arccos".
	Name string
	// Gamma is γ; nil means 1/features, rounded to float64 unless the data are exact.
	Gamma *big.Rat
	// Coef0 is c₀; nil means scikit-learn's default, 1 in KernelPCA and 0 in SVM.
	Coef0 *big.Rat
	// Degree is the power of "poly"; 0 means 3.
	Degree int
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
