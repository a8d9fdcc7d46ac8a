// Package spectral is the mathematics of the audits svd, eig, pca and kpca.
//
// A [Question] says which matrix is decomposed, and how a result is to be read.
// [Question.Problem] turns it into a problem of package audit:
//
//	question.go, symmetry.go              the true matrix
//	general*.go, complex.go, pencil.go    complex matrices and pencils, as real, ordinary problems
//	routes.go                             the algorithms that are audited
//	prove.go                              the proof, which gives a [Reference]
//	quick.go                              the quick proof, also of a large sparse matrix
//	sums.go                               the proof from the exact sums of tall data
//	result.go, unit.go, which.go          reading a caller's result
//	measure.go, clusters.go               its proved forward errors
//	stability.go, evidence.go             its backward error, and what the driver is told
//	guesses.go and beside it              neighbouring problems and known losses
//	changes.go, blame.go, steps.go        remedies, and the causes of a route's loss
//	arrays.go                             the true answer, for saving
//
// A Reference knows the truth only through the interface [Truth], so another kind of
// proof needs no more than to implement that.
package spectral
