package linalg

import (
	"errors"

	"gonum.org/v1/gonum/mat"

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
	// ones if it is square. A guess saves time, and proves nothing.
	Guess func() mat.Matrix
	// Accept, if not nil, is shown each proved set of values, and ends the
	// work early by returning true. Unresolved counts what then falls short.
	Accept func(values []precision.Ball) bool
	// Progress, if not nil, is told an estimate of the fraction that is done.
	Progress func(done float64)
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
}

// Group is the indices From ≤ j < To of values that are equal, or too close to
// tell apart: all lie in the enclosure of the first. Its true vectors are some
// orthonormal basis of their joint subspace.
type Group struct{ From, To int }

func (g Group) size() int      { return g.To - g.From }
func (g Group) indices() []int { return indices(g.From, g.To) }

// Basis is a set of proved vectors.
type Basis struct {
	// Vectors has them as columns. Its ball holds a matrix of true vectors, whose
	// columns are exactly orthonormal.
	Vectors *Matrix
	// Errors bounds the distance of each column's midpoint from its true vector,
	// and so the sine of their angle.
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
	return Basis{Vectors: v.T().Widen(rootSumSquare(groupErrors[:used])), Errors: errs}
}
