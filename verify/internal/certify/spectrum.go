package certify

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

// Decomposition is a proved svd, eig or pca.
type Decomposition struct {
	// A is the matrix as it was given.
	A exact.Matrix
	// Symmetric makes the problem eig, which reads the lower triangle unless Upper.
	Symmetric, Upper bool
	// Center makes it pca. Standardize, if not 0, divides each column by its standard
	// deviation over so many degrees of freedom, but for the Unscaled ones.
	Center      bool
	Standardize int
	Unscaled    []int

	linalg.Spectrum
	// Basis has all the vectors of the shorter side: the right ones if A is square.
	Basis  linalg.Basis
	Digits int

	// Result is nil, or has the user's number for each value, or nil.
	Result []*big.Rat
	// Left and Right are the user's vectors; eigenvectors are Right. Their clusters are
	// those of a precision whose ε is Epsilon.
	Left, Right Vectors
	Epsilon     float64
}

// Vectors are the measured vectors of one side, as rows. There may be none.
type Vectors struct {
	Rows   exact.Matrix
	Angles []Angle
}

// Angle is the sine between a vector and the cluster of the value that it stands for.
type Angle struct {
	Value   int
	Cluster linalg.Group
	Sine    audit.Range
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
	f := d.pose()
	zeros := 0
	for _, value := range d.Values {
		if value.IsZero() {
			zeros++
		}
	}
	a := d.A // then the matrix whose rank counts, if that is needed
	switch {
	case d.Symmetric && zeros > 0:
		a = mirrored(a, d.Upper)
	case d.Center && (zeros > 0 || d.Standardize > 0):
		a = a.Centered(ctx)
	}
	scaled := a
	if d.Standardize > 0 {
		scales := d.scales(ctx)
		f.witness("scales", binary(linalg.Column(scales, linalg.Exact).T()))
		scaled.Numerators = a.Numerators.T().ScaleRows(scales, linalg.Exact).T()
	}
	f.witness("vectors", binary(d.Basis.Vectors.T()))

	values := d.claimedValues()
	if zeros > 0 && !f.nullWitness(ctx, a.Numerators, len(values)-zeros) {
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
	left := f.claimAngles("left", d.Left, d.Digits)
	if right := f.claimAngles("right", d.Right, d.Digits); left || right {
		const margin = 1.01 // keeps neighbours on the very threshold of √ε in their cluster
		f.set("cluster", fmt.Sprintf("%.2e", margin*math.Sqrt(d.Epsilon)))
	}
	return f, ctx.Err()
}

// pose starts a file with the input and the problem.
func (d Decomposition) pose() *File {
	f := &File{problem: "svd"}
	f.input("a", d.A)
	if d.Center {
		f.problem = "pca"
	}
	if d.Symmetric {
		f.problem = "eig"
		f.set("triangle", map[bool]string{false: "lower", true: "upper"}[d.Upper])
	}
	if d.Standardize == 0 {
		return f
	}
	f.set("standardize", d.Standardize)
	var unscaled []string
	for _, j := range d.Unscaled {
		unscaled = append(unscaled, fmt.Sprint(j+1))
	}
	if unscaled != nil {
		f.set("unscaled", strings.Join(unscaled, ","))
	}
	return f
}

func mirrored(a exact.Matrix, upper bool) exact.Matrix {
	if upper {
		a = a.T()
	}
	n, _ := a.Numerators.Dims()
	entry := func(i, j int) precision.Ball { return a.Numerators.At(max(i, j), min(i, j)) }
	return over(linalg.FromBalls(n, n, linalg.Exact, entry), a.Denominator)
}

// scales returns binary fractions near to the factors that standardise the columns.
func (d Decomposition) scales(ctx context.Context) []precision.Ball {
	centered, bits := d.A.Centered(ctx), uint(d.claimedBits()+scaleGuardBits)
	degrees := product(big.NewInt(int64(d.Standardize)), product(centered.Denominator, centered.Denominator))
	scales := linalg.RowDots(centered.Numerators.T(), centered.Numerators.T())
	for j, square := range scales {
		scales[j] = precision.FromInt64(1)
		if !square.IsZero() && !slices.Contains(d.Unscaled, j) {
			scale := precision.FromInt(degrees, 0).Div(square, bits).Sqrt(bits)
			scales[j] = precision.NewBall(scale.Mid(), precision.Bound{})
		}
	}
	return scales
}

// claimedBits is how far below the largest square of a value the claims tell squares apart.
// That can be more than the proof worked in, where its residuals happened to be zero.
func (d Decomposition) claimedBits() int {
	bits, top := d.Bits, 2*d.Values[0].MaxAbs().Exp()
	for _, value := range d.Values {
		if !value.IsExact() {
			bits = max(bits, top-value.MaxAbs().Mul(value.Rad()).Exp())
		}
	}
	return bits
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
func (f *File) nullWitness(ctx context.Context, a *linalg.Matrix, rank int) bool {
	rows, cols := a.Dims()
	if f.problem == "pca" && rank >= rows-1 {
		f.witness("left-null", binary(ones(rows).T()))
		return true
	}
	names, candidates := []string{"null", "left-null"}, []*linalg.Matrix{a, a.T()}
	switch {
	case f.problem == "eig":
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
	if !d.Symmetric {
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
func (f *File) claimAngles(side string, v Vectors, digits int) bool {
	if v.Angles == nil {
		return false
	}
	var order []int
	for k, length := range v.Rows.Numerators.RowNorms() {
		if !length.IsZero() {
			order = append(order, k)
		}
	}
	if order == nil {
		return false
	}
	slices.SortFunc(order, func(k, l int) int { return v.Angles[k].Value - v.Angles[l].Value })
	var lines []string
	for _, k := range order {
		a := v.Angles[k]
		// The checker adds up the errors of a cluster's true vectors, where the audit adds their squares.
		spread := precision.BoundOf(float64(a.Cluster.To - a.Cluster.From)).Sqrt().Scale(widerBits)
		bound := a.Sine.High.Add(a.Sine.High.SubDown(a.Sine.Low).Mul(spread))
		proved := digitsOf(bound, digits-spareSineDigits)
		lines = append(lines, fmt.Sprint(a.Value+1, " ", a.Cluster.From+1, " ", a.Cluster.To, " ", proved))
	}
	f.rest = append(f.rest, matrixRecord("result "+side, over(v.Rows.Numerators.Pick(order), v.Rows.Denominator)))
	f.claim(side, lines...)
	return true
}

// spareSineDigits keeps the digits claimed for a vector below those of the witness.
const spareSineDigits = 2
