package quick

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/internal/dense"
	"github.com/truedigits/truedigits/linalg/internal/newton"
	"github.com/truedigits/truedigits/linalg/internal/residual"
)

// End says which values a result that has only some is meant to have.
type End int

// The ends of a spectrum.
const (
	Largest End = iota
	Smallest
	LargestMagnitude
)

// Result is a decomposition whose errors are to be measured. Its numbers are finite.
type Result struct {
	// Values are in falling order. There is at least one.
	Values []float64
	// Left and Right have a vector for each value as their first columns, or are nil.
	// Eigenvectors are Right.
	Left, Right mat.Matrix
	End         End
	// Epsilon is the machine epsilon of the result's precision; 0 means float64's.
	// Values that differ by at most its root, relatively, are chained into a cluster.
	Epsilon float64
}

const (
	// largestOrder is that of the largest symmetric matrix that is formed and factored,
	// which takes two copies of 2 GB.
	largestOrder = 16000
	// mostEntries is the size of the largest matrix for which all values are proved,
	// where a proof of the result's few alone has failed.
	mostEntries = 1 << 23
	// mostPasses bounds the Newton steps, and mostIdle those in a row that gain nothing.
	mostPasses, mostIdle = 24, 3
)

// Eigen proves the eigenvalues and eigenvectors of a, which must be symmetric, as far
// as it takes to measure the result. It fails with [linalg.ErrNotProved] if it can
// prove nothing; see [Reference] for the cases in which it proves less than that.
func Eigen(ctx context.Context, a Matrix, result Result) (*Reference, error) {
	return prove(ctx, a, result, false)
}

// SVD is [Eigen] for the singular values and vectors of any matrix.
func SVD(ctx context.Context, a Matrix, result Result) (*Reference, error) {
	return prove(ctx, a, result, true)
}

// proof is the work of proving one reference.
type proof struct {
	newton.Problem
	matrix Matrix
	end    newton.End
	// transposed says that Problem has the transpose, so its short vectors are the left ones.
	transposed bool
	// At least zeros values are zero. rank is −1 unless it was asked for and proved.
	zeros, rank int
	rankAsked   bool
}

func prove(ctx context.Context, a Matrix, result Result, singular bool) (*Reference, error) {
	if err := a.check(); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	p := newProof(a, result, singular)
	rows, n := p.A.Dims()
	count := len(p.Values)
	all := count == n || 2*count > n && rows*n <= mostEntries

	// Each attempt is dearer than the last, and the best so far is kept.
	var best *Reference
	attempt := func(c *newton.Candidates) {
		if r := p.refine(ctx, c); r != nil && (best == nil || r.Sharp) {
			best = r
		}
	}
	if !all && n <= largestOrder {
		attempt(p.Leading(ctx, p.end, p.clusterGap()))
	}
	if all || (best == nil || !best.Sharp) && rows*n <= mostEntries {
		attempt(p.Complete(ctx))
	}
	if best == nil && !all {
		best = p.unplaced(ctx)
	}
	if best == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: the residuals enclose no values", linalg.ErrNotProved))
	}
	return best, nil
}

func newProof(a Matrix, result Result, singular bool) *proof {
	p := &proof{matrix: a, zeros: a.source.MinZeros, rank: -1}
	p.Problem = newton.Problem{A: a.a, Singular: singular, Epsilon: cmp.Or(result.Epsilon, 2*dense.Roundoff)}
	switch {
	case result.End == Smallest:
		p.end = newton.End{-1}
	case result.End == LargestMagnitude && !singular:
		p.end = newton.End{1, -1}
	default:
		p.end = newton.End{1}
	}
	for _, value := range result.Values {
		p.Values = append(p.Values, math.Ldexp(value, -a.exp))
	}
	right, _ := rowsOf(result.Right, len(p.Values))
	left, _ := rowsOf(result.Left, len(p.Values))
	p.Vectors[residual.Short], p.Vectors[residual.Long] = right, left
	// The short vectors make the better start, and a square matrix has the choice.
	rows, cols := a.a.Dims()
	p.transposed = singular && (rows < cols || rows == cols && right.Rows == 0)
	if p.transposed {
		p.A = p.A.T()
		p.Vectors[residual.Short], p.Vectors[residual.Long] = left, right
	}
	return p
}

func (p *proof) clusterGap() float64 { return math.Sqrt(p.Epsilon) }

// refine improves the candidates that keep an error from being measured, until none
// does or none can get better. It returns nil unless they then prove their places.
func (p *proof) refine(ctx context.Context, c *newton.Candidates) *Reference {
	if c == nil {
		return nil
	}
	open := residual.Indices(0, len(c.Values))
	best, idle := math.Inf(1), 0
	var r *Reference
	for pass := 0; pass < mostPasses && len(open) > 0 && idle < mostIdle && ctx.Err() == nil; pass++ {
		c.Improve(ctx, open)
		r = p.newReference(ctx, c)
		open = r.review(ctx, false)
		if len(open) == 0 && !r.Sharp && r.findZeros(ctx) { // their long vectors may need better others
			open = r.review(ctx, false)
		}

		var bits float64
		for j := range c.Values {
			bits += math.Log2(c.Norm(j))
		}
		idle++
		if bits < best-1 {
			best, idle = bits, 0
		}
	}
	c.Finish()
	if r == nil || !r.Placed || !r.conclude(ctx) {
		return nil
	}
	return r
}

// unplaced returns what the result's own residuals prove, or nil.
func (p *proof) unplaced(ctx context.Context) *Reference {
	c := p.Given(ctx)
	if c == nil {
		return nil
	}
	r := p.newReference(ctx, c)
	if !r.certificate.Found || !r.conclude(ctx) {
		return nil
	}
	return r
}

func (p *proof) newReference(ctx context.Context, c *newton.Candidates) *Reference {
	r := &Reference{p: p, candidates: c, certificate: residual.Certify(ctx, c.Pairs, c.Rest)}
	r.Placed = r.certificate.Placed
	r.zeros = p.zeros
	r.blockOf = make([]int, len(c.Values))
	for k, b := range r.certificate.Blocks {
		for j := b.From; j < b.To; j++ {
			r.blockOf[j] = k
		}
	}
	// The result's values stand for those with the largest keys.
	order := residual.Indices(0, len(c.Values))
	if p.end[0] < 0 {
		slices.Reverse(order)
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Compare(p.end.Key(c.Values[j].High), p.end.Key(c.Values[i].High))
	})
	r.matches = order[:len(p.Values)]
	slices.Sort(r.matches)
	return r
}
