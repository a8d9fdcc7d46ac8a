package certify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Decomposition is a proved svd, eig or pca.
type Decomposition struct {
	// Problem is "svd", "eig" or "pca", and A the matrix as it was given.
	Problem string
	A       exact.Matrix
	// Upper says that eig reads the upper triangle, and not the lower.
	Upper bool
	// Standardize, if not 0, is the sum of squares to which pca scales each column.
	Standardize int

	linalg.Spectrum
	// Basis has all the vectors of the shorter side: the right ones if A is square.
	Basis  linalg.Basis
	Digits int

	// Result is nil, or has the user's number for each value, or NaN.
	Result []float64
	// Left and Right are the user's vectors; eigenvectors are Right. Clusters are the
	// subspaces that they were measured against, in a precision whose ε is Epsilon.
	Left, Right Vectors
	Clusters    []linalg.Group
	Epsilon     float64
}

// Vectors are the measured vectors of one side. There may be none.
type Vectors struct {
	// Columns are the vectors. Column k stands for the value Values[k], and has Sines[k] to its cluster.
	Columns *mat.Dense
	Values  []int
	Sines   []precision.Ball
}

const (
	// widerBits widens what the engine and the checker bound by formulas that differ
	// in more than rounding: groups, unresolved values and angles.
	widerBits = 2
	// scaleGuardBits keeps the error of standardising far below the residuals.
	scaleGuardBits = 64
)

// Spectrum certifies a decomposition. Its witness is the reference's own vectors.
func Spectrum(ctx context.Context, d Decomposition) (*File, error) {
	f := &File{problem: d.Problem}
	f.input("a", d.A)
	a := d.A // then the matrix whose rank counts
	if d.Problem == "eig" {
		f.set("triangle", map[bool]string{false: "lower", true: "upper"}[d.Upper])
	}
	zeros := 0
	for _, value := range d.Values {
		if value.IsZero() {
			zeros++
		}
	}
	switch {
	case d.Problem == "eig" && zeros > 0:
		a = mirrored(a, d.Upper)
	case d.Problem == "pca" && (zeros > 0 || d.Standardize > 0):
		a = a.Centered(ctx)
	}
	scaled := a
	if d.Standardize > 0 {
		f.set("standardize", d.Standardize)
		scales := standardScales(a, d.Standardize, d.Bits+scaleGuardBits)
		f.witness("scales", binary(exact.Times(linalg.Column(scales, linalg.Exact).T(), a.Denominator)))
		scaled = binary(a.Numerators.T().ScaleRows(scales, linalg.Exact).T())
	}
	f.witness("vectors", binary(d.Basis.Vectors.T()))

	values := d.claimedValues()
	if zeros > 0 && !f.nullWitness(ctx, a.Numerators, len(values)-zeros, d.Problem) {
		f.LeaveOut("that %d of the values are exactly zero, since the null vectors are too long to write", zeros)
		d.encloseZeros(ctx, values, scaled)
	}
	f.claimRank(values, d.Rank)
	var groups []string
	for _, g := range d.Groups {
		digits := digitsOf(d.Basis.Errors[g.From].Scale(widerBits), d.Digits)
		groups = append(groups, fmt.Sprint(g.To-g.From, " ", digits))
	}
	f.claim("groups", groups...)
	f.enclosures("values", Array{values, d.Result}, d.Digits)
	left := f.claimAngles("left", d.Left, d)
	if right := f.claimAngles("right", d.Right, d); left || right {
		const margin = 1.01 // keeps neighbours on the very threshold of √ε in their cluster
		f.set("cluster", fmt.Sprintf("%.2e", margin*math.Sqrt(d.Epsilon)))
	}
	return f, ctx.Err()
}

func mirrored(a exact.Matrix, upper bool) exact.Matrix {
	if upper {
		a = a.T()
	}
	n, _ := a.Numerators.Dims()
	entry := func(i, j int) precision.Ball { return a.Numerators.At(max(i, j), min(i, j)) }
	return over(linalg.FromBalls(n, n, linalg.Exact, entry), a.Denominator)
}

// standardScales returns factors that nearly give each column of a's numerators that sum of squares.
func standardScales(a exact.Matrix, sum, bits int) []precision.Ball {
	scales := linalg.RowDots(a.Numerators.T(), a.Numerators.T())
	for j, square := range scales {
		if !square.IsZero() {
			scale := precision.FromInt64(int64(sum)).Div(square, uint(bits)).Sqrt(uint(bits))
			scales[j] = precision.NewBall(scale.Mid(), precision.Bound{})
		}
	}
	return scales
}

// claimedValues returns the reference's enclosures, as they are where a value is resolved and alone.
func (d Decomposition) claimedValues() []precision.Ball {
	values := slices.Clone(d.Values)
	for _, g := range d.Groups {
		for j := g.From; j < g.To; j++ {
			if g.To-g.From > 1 || !d.Resolved[j] {
				values[j] = precision.NewBall(values[j].Mid(), values[j].Rad().Scale(widerBits))
			}
		}
	}
	return values
}

// nullWitness adds null vectors that prove a's rank to be at most the given one, if it finds them.
func (f *File) nullWitness(ctx context.Context, a *linalg.Matrix, rank int, problem string) bool {
	rows, cols := a.Dims()
	if problem == "pca" && rank >= rows-1 {
		f.witness("left-null", binary(ones(rows).T()))
		return true
	}
	names, candidates := []string{"null", "left-null"}, []*linalg.Matrix{a, a.T()}
	switch {
	case problem == "eig":
		candidates = candidates[:1]
	case rows > cols:
		candidates = []*linalg.Matrix{linalg.Gram(ctx, a, linalg.Exact)}
	case rows < cols:
		names, candidates = names[1:], []*linalg.Matrix{linalg.Gram(ctx, a.T(), linalg.Exact)}
	}
	null, which := nullVectors(ctx, candidates...)
	if null != nil {
		f.witness(names[which], binary(null))
	}
	return null != nil
}

// encloseZeros replaces the values that are zero by what the checker's first theorem
// gives for their group. Both h and ρ are at most ‖GV‖ there.
func (d Decomposition) encloseZeros(ctx context.Context, values []precision.Ball, a exact.Matrix) {
	if rows, cols := a.Numerators.Dims(); rows < cols {
		a = a.T()
	}
	zero := slices.IndexFunc(values, precision.Ball.IsZero)
	g := d.Groups[slices.IndexFunc(d.Groups, func(g linalg.Group) bool { return zero < g.To })]
	images := linalg.Mul(ctx, a.Numerators, d.Basis.Vectors.T().Mid().Rows(g.From, g.To).T(), linalg.Exact)
	radius := images.Norm().Scale(widerBits)
	if d.Problem != "eig" {
		norm := a.Numerators.Norm()
		slack := norm.Mul(norm).Scale(-d.Bits) // for standardising
		radius = linalg.Mul(ctx, a.Numerators.T(), images, linalg.Exact).Norm().Add(slack).Scale(widerBits).Sqrt()
	}
	radius = divided(radius, a.Denominator)
	for j := zero; j < g.To; j++ {
		values[j] = precision.Ball{}.Widen(radius)
	}
}

// claimRank claims the rank if the claimed values show it.
func (f *File) claimRank(values []precision.Ball, rank int) {
	mayBeZero := func(x precision.Ball) bool { return x.Sign() == 0 && !x.IsZero() }
	switch {
	case rank < 0:
	case slices.ContainsFunc(values, mayBeZero):
		f.LeaveOut("the rank, %d, since some values are only enclosed around 0", rank)
	default:
		f.claim("rank", fmt.Sprint(rank))
	}
}

// claimAngles claims the digits of the vectors of one side, and reports whether there are any.
func (f *File) claimAngles(side string, v Vectors, d Decomposition) bool {
	var order []int
	for k := range v.Sines {
		if column := v.Columns.ColView(k); mat.Norm(column, math.Inf(1)) > 0 {
			order = append(order, k)
		}
	}
	if order == nil {
		return false
	}
	slices.SortFunc(order, func(k, l int) int { return v.Values[k] - v.Values[l] })
	var lines []string
	for _, k := range order {
		j, sine := v.Values[k], v.Sines[k]
		cluster := d.Clusters[slices.IndexFunc(d.Clusters, func(g linalg.Group) bool { return j < g.To })]
		// The checker adds up the errors of a cluster's true vectors, where the audit adds their squares.
		spread := precision.BoundOf(float64(cluster.To - cluster.From)).Sqrt().Scale(widerBits)
		digits := digitsOf(sine.MaxAbs().Add(sine.Rad().Mul(spread)), d.Digits-spareSineDigits)
		lines = append(lines, fmt.Sprint(j+1, " ", cluster.From+1, " ", cluster.To, " ", digits))
	}
	rows := linalg.FromFloats(v.Columns.T(), linalg.Exact).Pick(order)
	f.rest = append(f.rest, matrixRecord("result "+side, binary(rows)))
	f.claim(side, lines...)
	return true
}

// spareSineDigits keeps the digits claimed for a vector below those of the witness.
const spareSineDigits = 2
