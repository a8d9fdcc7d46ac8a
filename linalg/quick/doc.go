// Package quick proves how far a float64 or float32 result is from the truth, to 1%
// of each error, for the price of a few float64 matrix products.
//
// It starts from the result itself. [Eigen] and [SVD] correct its vectors by Newton
// steps in two float64 words, only as far as each of them needs, and the residuals
// of the corrected vectors prove enclosures of the true values and angles. The
// largest or smallest few values of a large matrix, dense or sparse, are proved
// without the rest. [Factor] does the like for linear systems and least squares.
//
// The enclosures are as true as those of package linalg, whatever the result is.
// Two words end at about 10⁻³⁰ of the matrix's norm, and what needs more is said
// not to be sharp: package linalg can then take over. docs/quick.md has the theorems.
//
// The last bits of the enclosures depend on the processor, but not on the number
// of threads. Shapes that do not fit together panic. What returns no error gives an
// enclosure that says nothing once its context is cancelled.
package quick
