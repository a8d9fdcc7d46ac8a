package main

// The commands svd, eig, pca and kpca.

import (
	"cmp"

	"github.com/truedigits/truedigits/verify"
)

func svdCommand() command {
	return spectrumKind{
		audit: verify.SVD, takesComplex: true, squareBytes: 300,
		defineOwn: func(f *flagSet, s *spectrumAudit) { s.preparation = newPreparationFlags(f, prepareNone) },
	}.complete(command{
		name:  "svd",
		about: "Proves the singular values and vectors of a matrix, and counts the digits of each that every route gets right.",
		examples: []example{
			{"Martin's matrix, on which XᵀX loses half the singular values", "svd --example graded"},
			{"Your matrix, with a report to share", "svd data.csv -o report.html"},
			{`Gate a result saved by np.savez("mine.npz", U=U, S=S, Vh=Vh)`, "svd X.npy --result mine.npz --max-backward-error 1000"},
			{"A result in separate files", "svd X.mtx --result S=s.txt --result V=v.csv --min-digits 8"},
		},
	})
}

func eigCommand() command {
	return spectrumKind{
		audit: verify.Eig, takesComplex: true,
		defineOwn: func(f *flagSet, s *spectrumAudit) {
			f.group(groupInput).Var(valueOf(&s.spectrum.Triangle, parseTriangle), "uplo",
				"read only one triangle, `lower|upper` (default: the lower, and the upper must agree with it to rounding)")
			f.group(groupInput).StringVar(&s.massPath, "mass", "", "solve Av = λBv, for the positive definite B in `FILE`")
		},
	}.complete(command{
		name:  "eig",
		about: "Proves the eigenvalues, their signs and the eigenvectors of a symmetric or Hermitian matrix, such as a covariance or kernel matrix.",
		examples: []example{
			{"Is this matrix indefinite, or did rounding make it look so?", "eig covariance.npy"},
			{"What rounding the entries does to a Hilbert matrix", "eig --example hilbert --rows 20"},
			{"Check scipy.linalg.eigh(A, B)", "eig A.npy --mass B.npy --result mine.npz"},
			{"Gate the result of np.linalg.eigh", "eig K.npy --result mine.npz --max-backward-error 1000"},
		},
	})
}

// parseTriangle also takes LAPACK's and NumPy's L and U.
func parseTriangle(text string) (string, error) {
	long := map[string]string{"L": "lower", "l": "lower", "U": "upper", "u": "upper"}
	return oneOf("lower", "upper")(cmp.Or(long[text], text))
}

func pcaCommand() command {
	return spectrumKind{
		audit: verify.PCA, squareBytes: 700,
		defineOwn: func(f *flagSet, s *spectrumAudit) {
			s.preparation = newPreparationFlags(f, prepareCenter)
			f.group(groupInput).BoolVar(&s.preparation.standardize, "standardize", false,
				"divide each centred column by its standard deviation; short for --prepare standardize")
			f.group(groupResult).BoolVar(&s.spectrum.Whitened, "whiten", false, "the result's scores have unit variance")
		},
	}.complete(command{
		name:  "pca",
		about: "Proves the principal components of a data set whose rows are samples, centred exactly, and counts those that every route gets right.",
		examples: []example{
			{"A table with a column of labels", "pca data.csv --drop label"},
			{"Standardised, as float32 would compute it", "pca data.csv --standardize --precision float32"},
			{"Gate the first 10 components that scikit-learn found", "pca X.npy --result mine.npz --top 10 --min-digits 6"},
		},
	})
}

func kpcaCommand() command {
	return spectrumKind{
		audit: verify.KernelPCA, squareBytes: 300,
		defineOwn: func(f *flagSet, s *spectrumAudit) {
			s.kernel = new(kernelFlags)
			s.kernel.define(f, 1)
			f.group(groupKernel).BoolVar(&s.spectrum.NoCenter, "no-center", false, "do not centre the kernel matrix")
		},
	}.complete(command{
		name: "kpca", usage: "FILE|--example NAME --kernel NAME [flags]",
		about: "Builds and centres the kernel matrix of a data set in high precision, proves its eigenvalues and vectors, " +
			"and counts those that every route gets right.",
		lists: []helpList{kernelHelp()},
		examples: []example{
			{"How many components of a flat kernel are real?", "kpca points.csv --kernel rbf --gamma 0.01"},
			{"A stable kernel PCA: the true components, rounded once", "kpca points.csv --kernel rbf --sigma 2 --save-reference true.npz"},
		},
	})
}
