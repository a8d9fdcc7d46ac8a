// Package residual decides what candidate eigenpairs or singular triples in two
// float64 words prove. It is the trusted half of the quick proofs: whoever moves
// the candidates may be wrong, and the bounds still hold. docs/quick.md has the theorems.
//
// The SVD of A is treated as the eigenproblem of [0 Aᵀ; A 0], which has the
// eigenvectors (v; ±u) for ±σ, and zeros if A is not square.
package residual

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/twofold"
	"github.com/truedigits/truedigits/linalg/parallel"
)

// The sides of the SVD of a matrix that is not wide. Eigenvectors are Short.
const (
	Short = iota
	Long
)

// Pairs holds candidates together with their residuals. Its methods keep the two
// in step, so the fields are only to be read.
type Pairs struct {
	// Values are the μⱼ.
	Values []twofold.Number
	Sides  []Side
}

// Side holds the vectors wⱼ of one side, as rows. With w′ⱼ on the opposite side, or
// wⱼ itself for an eigenproblem, the residual is w′ⱼ·Operator − μⱼwⱼ.
type Side struct {
	Operator twofold.Operator
	Vectors  twofold.Matrix
	// Residuals are each within Slack of the true ones, and Norms bound those.
	Residuals    dense.Matrix
	Slack, Norms []float64
}

// NewPairs takes over one set of vectors of a symmetric a, or the short and the long
// ones of an a that is not wide. Nothing is known of the residuals until Measure.
func NewPairs(a twofold.Operator, values []float64, vectors ...dense.Matrix) *Pairs {
	p := &Pairs{Values: make([]twofold.Number, len(values))}
	for j, value := range values {
		p.Values[j].High = value
	}
	for _, w := range vectors {
		unknown := slices.Repeat([]float64{math.Inf(1)}, w.Rows)
		p.Sides = append(p.Sides, Side{
			Operator: a, Vectors: twofold.Matrix{High: w, Low: dense.New(w.Rows, w.Cols)},
			Residuals: dense.New(w.Rows, w.Cols), Slack: unknown, Norms: slices.Clone(unknown),
		})
		a = a.T()
	}
	return p
}

// Singular reports whether the pairs are those of an SVD.
func (p *Pairs) Singular() bool { return len(p.Sides) == 2 }

func (p *Pairs) opposite(side int) int { return len(p.Sides) - 1 - side }

// Norm bounds the residual of pair j, on both sides together.
func (p *Pairs) Norm(j int) float64 {
	if !p.Singular() {
		return p.Sides[Short].Norms[j]
	}
	return hypot(p.Sides[Short].Norms[j], p.Sides[Long].Norms[j])
}

func hypot(a, b float64) float64 { return dense.Up(math.Sqrt(a*a + b*b)) }

// Floor is about the least residual that two words can hold and prove.
func (p *Pairs) Floor() float64 {
	var floor float64
	for _, s := range p.Sides {
		floor += 2*s.Operator.Error(twofold.MostLevels) + 2*twofold.Roundoff*s.Operator.Size()
	}
	return floor
}

// Replace sets pair j, whose residual is then unknown until Measure.
func (p *Pairs) Replace(j int, value twofold.Number, vectors ...twofold.Vector) {
	p.Values[j] = value
	for side, s := range p.Sides {
		s.Vectors.Row(j).Set(vectors[side])
		s.Slack[j], s.Norms[j] = math.Inf(1), math.Inf(1)
	}
}

// Measure computes the residuals of the listed pairs afresh. The slack of pair j
// will be about wanted[j], or as near as two words get.
func (p *Pairs) Measure(ctx context.Context, rows []int, wanted []float64) {
	for side, s := range p.Sides {
		x := p.Sides[p.opposite(side)].Vectors
		s.images(ctx, x, rows, wanted, func(j int, image twofold.Vector, err float64) {
			s.Slack[j] = dense.Up(err + image.LessMultiple(s.Residuals.Row(j), p.Values[j], s.Vectors.Row(j)))
			s.Norms[j] = dense.Up(dense.Norm(s.Residuals.Row(j)) + s.Slack[j])
		})
	}
}

// Move adds shifts[k] to the value of pair rows[k], and row k of each side's steps to
// its vectors. The residuals follow, with a slack that grows by about wanted[rows[k]].
// Small steps make that much cheaper than Measure.
func (p *Pairs) Move(ctx context.Context, rows []int, shifts []float64, steps []dense.Matrix, wanted []float64) {
	all := Indices(0, len(rows))
	stepsWanted := make([]float64, len(rows))
	for k, j := range rows {
		stepsWanted[k] = wanted[j]
	}
	lengths := make([]float64, len(rows)) // of what is summed into the new vectors
	for side, s := range p.Sides {
		parallel.Each(len(rows), 4*steps[side].Cols, func(k int) {
			w := s.Vectors.Row(rows[k])
			lengths[k] += dense.Norm(w.High) + dense.Norm(steps[side].Row(k))
			w.Add(steps[side].Row(k))
		})
	}
	for side, s := range p.Sides {
		x := twofold.Matrix{High: steps[p.opposite(side)]}
		s.images(ctx, x, all, stepsWanted, func(k int, image twofold.Vector, err float64) {
			j, change := rows[k], image.High
			r, w := s.Residuals.Row(j), s.Vectors.High.Row(j)
			err += image.LessMultiple(change, p.Values[j], twofold.Vector{High: steps[side].Row(k)})
			terms := dense.Norm(r) + dense.Norm(change) + math.Abs(shifts[k])*dense.Norm(w)
			floats.Add(r, change)
			dense.AddScaled(r, -shifts[k], w)
			// The new vectors and the new value are rounded to two words.
			factors := s.Operator.Size() + math.Abs(p.Values[j].High) + math.Abs(shifts[k])
			moved := twofold.Roundoff * factors * lengths[k]
			s.Slack[j] = dense.Up(s.Slack[j] + err + 3*dense.Roundoff*terms + moved)
			s.Norms[j] = dense.Up(dense.Norm(r) + s.Slack[j])
		})
	}
	for k, j := range rows {
		p.Values[j] = p.Values[j].Plus(shifts[k])
	}
}

// images multiplies the listed rows of x by the operator, each at the levels that its
// wanted error takes, and hands them to use with a bound on that error.
func (s Side) images(ctx context.Context, x twofold.Matrix, rows []int, wanted []float64,
	use func(row int, image twofold.Vector, err float64),
) {
	lengths := make([]float64, x.High.Rows)
	parallel.Each(len(rows), x.High.Cols, func(k int) {
		lengths[rows[k]] = max(dense.Norm(x.High.Row(rows[k])), twofold.LeastNorm)
	})
	var byLevels [twofold.MostLevels + 1][]int
	for _, j := range rows {
		levels := twofold.LevelsFor(s.Operator, wanted[j]/lengths[j])
		byLevels[levels] = append(byLevels[levels], j)
	}
	for levels, list := range byLevels {
		if len(list) == 0 {
			continue
		}
		images := s.Operator.Times(ctx, x.Pick(list), levels)
		parallel.Each(len(list), 8*images.High.Cols, func(k int) {
			use(list[k], images.Row(k), s.Operator.Error(levels)*lengths[list[k]])
		})
	}
}

// Sort puts the pairs in the order of falling values.
func (p *Pairs) Sort() {
	order := Indices(0, len(p.Values))
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(p.Values[j].High, p.Values[i].High), cmp.Compare(p.Values[j].Low, p.Values[i].Low))
	})
	for first := range order { // each cycle of the permutation is followed once
		j := first
		for order[j] != first {
			next := order[j]
			p.swap(j, next)
			order[j] = j
			j = next
		}
		order[j] = j
	}
}

func (p *Pairs) swap(i, j int) {
	p.Values[i], p.Values[j] = p.Values[j], p.Values[i]
	for _, s := range p.Sides {
		s.Slack[i], s.Slack[j] = s.Slack[j], s.Slack[i]
		s.Norms[i], s.Norms[j] = s.Norms[j], s.Norms[i]
		for _, m := range []dense.Matrix{s.Vectors.High, s.Vectors.Low, s.Residuals} {
			a, b := m.Row(i), m.Row(j)
			for k := range a {
				a[k], b[k] = b[k], a[k]
			}
		}
	}
}

// Indices lists from ≤ j < to.
func Indices(from, to int) []int {
	list := make([]int, to-from)
	for k := range list {
		list[k] = from + k
	}
	return list
}
