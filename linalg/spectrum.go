package linalg

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/precision"
)

// ErrNotProved is wrapped by the error of a computation that reached its
// precision cap, or stalled, without a useful enclosure.
var ErrNotProved = errors.New("not proved")

// Options are the settings of [SymmetricEigen] and [SVD]. The zero value is the default.
type Options struct {
	// Digits asks for a radius of at most 10^−Digits: relative for each nonzero
	// value, and as a distance for each unit vector. 0 means 30.
	Digits int
	// MaxBits caps the working precision. With 0 the cap is twice the bits of
	// Digits, plus 2·10⁷/n² bits but from 128 to 16384. A source with SameRank gets
	// 2·10⁸/n² instead, and twice the bits that its entries span, up to 256 MB a matrix.
	MaxBits int
	// Guess, if not nil, returns approximate eigenvectors as columns, or nil.
	// For the SVD they are the singular vectors of the shorter side, the right
	// ones if it is square. A guess proves nothing. It saves a pass if it is better
	// than the solver's own, which is fast but comes from AᵀA for an SVD. The SVD of a
	// matrix four times as long as it is wide does not ask for one.
	Guess func() mat.Matrix
	// Accept, if not nil, is shown each proved set of values, and ends the
	// work early by returning true. Unresolved counts what then falls short.
	Accept func(values []precision.Ball) bool
	// Progress, if not nil, is told an estimate of the fraction that is done.
	Progress func(done float64)
	// Separate asks for single vectors: the work goes on, as far as the cap, until
	// each group is one value or is proved equal. [Spectrum.Equal] says where that
	// succeeded. It never leaves more values unresolved, and is free if there is no
	// such group. A source with SameRank gets twice the bits that its entries span.
	Separate bool
}

// Spectrum is a proved list of eigenvalues or singular values.
type Spectrum struct {
	// Values encloses each value, largest first. Proved zeros are exact.
	Values []precision.Ball
	// Groups partitions the indices.
	Groups []Group
	// Rank is the number of nonzero values, or −1 if it was not proved.
	Rank int
	// Resolved says of each value that it is proved zero, or that it and its
	// vectors have the digits asked for. Unresolved counts the others.
	Resolved   []bool
	Unresolved int
	// Bits is the last working precision.
	Bits int
	// Equal says of each value that it is proved equal to all the others of its
	// group, as a lone value is. Only then is a true vector of the group a single
	// eigenvector or singular vector. Resolved does not imply it.
	//
	// Values that are not zero can be proved equal only in a matrix that is known
	// exactly: one with Numerators, or with an enclosure of radius 0.
	Equal []bool
}

// Group is the indices From ≤ j < To of values that are equal, or too close to
// tell apart: all lie in the enclosure of the first. [Spectrum.Equal] says which.
// Its true vectors are some orthonormal basis of their joint subspace.
type Group struct{ From, To int }

// Basis is a set of proved vectors.
type Basis struct {
	// Vectors has them as columns. Its ball holds a matrix of true vectors, whose
	// columns are exactly orthonormal.
	Vectors *Matrix
	// Errors bounds the distance of each column's midpoint from its true vector,
	// and so the sine of their angle.
	//
	// In a group, that bounds the distance from the joint subspace, and no more.
	// Unless [Spectrum.Equal] holds, the eigenvector of any one value may lie at any
	// angle to its column, however small the bound: the identity is within 10⁻⁴⁰ of
	// [[1, 10⁻⁴⁰], [10⁻⁴⁰, 1]], whose eigenvectors are 45° from it.
	Errors []precision.Bound
}

// newBasis makes a basis of the rows of v, given a bound on the 2-norm of the
// error of each group. The groups may run on beyond the rows.
func newBasis(v *Matrix, groups []Group, groupErrors []precision.Bound) Basis {
	count, _ := v.Dims()
	errs := make([]precision.Bound, count)
	used := 0
	for ; used < len(groups) && groups[used].From < count; used++ {
		for j := groups[used].From; j < min(groups[used].To, count); j++ {
			errs[j] = groupErrors[used].Add(v.rad)
		}
	}
	return Basis{Vectors: v.T().Widen(fixed.RootSumSquare(groupErrors[:used]...)), Errors: errs}
}
