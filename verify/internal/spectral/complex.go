package spectral

// Complex matrices. They are proved in the real form [Re −Im; Im Re], which has each value
// twice. A complex vector z is held as [Re z; Im z], so that z and iz span the real plane
// of all its phases. The angle to a complex subspace is then that to a real one, and a
// matrix and its real form have the same 2-norm.

import (
	"context"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// Complex reports whether the vectors are complex.
func (q Question) Complex() bool { return q.Data.Imag != nil || q.Mass.Imag != nil }

// parts is the number of real numbers in an entry of a vector.
func (q Question) parts() int {
	if q.Complex() {
		return 2
	}
	return 1
}

// complexTruth is the truth about a complex matrix, from that about its real form.
type complexTruth struct {
	Truth
	halved linalg.Spectrum
}

// halve keeps one of each pair of values. No group parts a pair, since its two are equal.
func halve(s *linalg.Spectrum) linalg.Spectrum {
	h := linalg.Spectrum{Rank: s.Rank, Bits: s.Bits}
	if s.Rank > 0 {
		h.Rank = s.Rank / 2
	}
	for _, g := range s.Groups {
		h.Groups = append(h.Groups, linalg.Group{From: g.From / 2, To: g.To / 2})
		for j := g.From; j < g.To; j += 2 {
			h.Values = append(h.Values, s.Values[j])
			h.Equal = append(h.Equal, s.Equal[j] || g.To-g.From == 2)
			h.Resolved = append(h.Resolved, s.Resolved[j])
			if !s.Resolved[j] {
				h.Unresolved++
			}
		}
	}
	return h
}

func (t *complexTruth) Proved() *linalg.Spectrum { return &t.halved }

func (t *complexTruth) Angles(
	ctx context.Context, side truth.Side, x truth.Vectors, digits int, lists ...[]truth.Subspace,
) truth.Angles {
	doubled := make([][]truth.Subspace, len(lists))
	for k, list := range lists {
		for _, s := range list {
			doubled[k] = append(doubled[k], truth.Subspace{From: 2 * s.From, To: 2 * s.To})
		}
	}
	return t.Truth.Angles(ctx, side, x, digits, doubled...)
}

func (t *complexTruth) SquaredSum(ctx context.Context, bits int) precision.Ball {
	return t.Truth.SquaredSum(ctx, bits).Scale(-1)
}

func (t *complexTruth) Defects(c truth.Candidate) []truth.Defect {
	doubled := truth.Candidate{Epsilon: c.Epsilon, Vectors: [2]truth.Vectors{paired(c.Vectors[0]), paired(c.Vectors[1])}}
	for _, value := range c.Values {
		doubled.Values = append(doubled.Values, value, value)
	}
	defects := t.Truth.Defects(doubled)
	for k, d := range defects {
		defects[k].Enclose = func(ctx context.Context, enough func(audit.Range) bool) (audit.Range, int) {
			norm, vector := d.Enclose(ctx, enough)
			return norm, vector / 2
		}
	}
	return defects
}

// signedPicks returns the vectors whose entries are plus or minus some of x.
func signedPicks(x truth.Vectors, cols int, from func(i, j int) (row, col int, negate bool)) truth.Vectors {
	z := truth.Vectors{Dense: mat.NewDense(x.RawMatrix().Rows, cols, nil)}
	z.Apply(func(i, j int, _ float64) float64 {
		row, col, negate := from(i, j)
		if negate {
			return -x.At(row, col)
		}
		return x.At(row, col)
	}, z.Dense)
	if x.Exact != nil {
		z.Exact = func(i, j int) *big.Rat {
			row, col, negate := from(i, j)
			if negate {
				return new(big.Rat).Neg(x.Exact(row, col))
			}
			return x.Exact(row, col)
		}
	}
	return z
}

// paired follows each vector z with iz.
func paired(x truth.Vectors) truth.Vectors {
	if x.Dense == nil {
		return x
	}
	length, count := x.Dims()
	return signedPicks(x, 2*count, func(i, j int) (row, col int, negate bool) {
		if j%2 == 0 {
			return i, j / 2, false
		}
		return (i + length/2) % length, j / 2, i < length/2
	})
}

func conjugates(x truth.Vectors) truth.Vectors {
	if x.Dense == nil {
		return x
	}
	length, count := x.Dims()
	return signedPicks(x, count, func(i, j int) (row, col int, negate bool) { return i, j, i >= length/2 })
}

// Vectors takes the columns of a result's array as the question's vectors.
func (q Question) Vectors(x input.Matrix) truth.Vectors {
	if q.Complex() {
		x = x.Stacked()
	}
	v := truth.Vectors{Dense: mat.DenseCopyOf(x.Dense)}
	if x.IsRounded() {
		v.Exact = x.Entry
	}
	return v
}

// realParts has the shape that the vectors were given in.
func (q Question) realParts(x truth.Vectors) truth.Vectors {
	if x.Dense == nil || !q.Complex() {
		return x
	}
	return truth.Vectors{Dense: input.Unstacked(x.Dense).Dense}
}

// conjugated says so if a result would be sound with the vectors of some sides conjugated.
func (r *Reference) conjugated(ctx context.Context, given *Answer, m *Measurement) string {
	left, right := given.Vectors[truth.Left], given.Vectors[truth.Right]
	for _, mixUp := range []struct {
		vectors [2]truth.Vectors
		says    string
	}{
		{[2]truth.Vectors{conjugates(left), conjugates(right)},
			"its vectors are the complex conjugates of the true ones, as if the matrix were conjugated"},
		{[2]truth.Vectors{left, conjugates(right)}, "Vh is only transposed: it must be conjugated too, as V.conj().T"},
		{[2]truth.Vectors{conjugates(left), right}, "U is the complex conjugate of the true one"},
	} {
		other := *given
		other.Vectors = mixUp.vectors
		c := m.candidate(upTo(len(m.Components)))
		c.Vectors = r.inOrdinaryForm(ctx, &other).Vectors
		limit := r.stableLimit(m.format) * m.format.Epsilon()
		defects := r.Truth.Defects(c)
		if defects != nil &&
			!slices.ContainsFunc(defects, func(d truth.Defect) bool { return !(r.estimate(ctx, d) < limit) }) {
			return mixUp.says
		}
	}
	return ""
}
