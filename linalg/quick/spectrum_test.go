package quick

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

const oracleBits = 400

// oracle is the full engine's proof, to 60 digits.
type oracle struct {
	linalg.Spectrum
	bases map[Side]linalg.Basis
}

func newOracle(t *testing.T, source linalg.Source, symmetric bool) oracle {
	t.Helper()
	options := linalg.Options{Digits: 60}
	if symmetric {
		e, err := linalg.SymmetricEigen(t.Context(), source, options)
		if err != nil {
			t.Fatal(err)
		}
		return oracle{e.Spectrum, map[Side]linalg.Basis{Right: e.Basis}}
	}
	s, err := linalg.SVD(t.Context(), source, options)
	if err != nil {
		t.Fatal(err)
	}
	n := len(s.Values)
	return oracle{s.Spectrum, map[Side]linalg.Basis{Left: s.Left(t.Context(), n), Right: s.Right(t.Context(), n)}}
}

// sine encloses the sine of the angle between x and the subspace of the values from ≤ j < to.
func (o oracle) sine(t *testing.T, side Side, x []float64, from, to int) precision.Ball {
	vectors := o.bases[side].Vectors.T()
	count, length := vectors.Dims()
	row := linalg.FromFloats(mat.NewDense(1, length, x), linalg.Exact)
	complement := length > count && o.Values[to-1].IsZero()
	if complement {
		from, to = 0, from
	}
	inside := row.Scale(-math.MaxInt16)
	if from < to {
		q := vectors.Rows(from, to)
		inside = linalg.Mul(t.Context(), linalg.Mul(t.Context(), row, q.T(), oracleBits), q, oracleBits)
	}
	part := linalg.Sub(row, inside)
	if complement {
		part = inside
	}
	if row.IsZero() {
		return precision.FromInt64(1)
	}
	return linalg.RowDots(part, part)[0].Div(linalg.RowDots(row, row)[0], oracleBits).Sqrt(oracleBits)
}

// check holds a reference to the oracle.
func (o oracle) check(t *testing.T, r *Reference, result Result) {
	t.Helper()
	for j, value := range r.Values {
		if truth := o.Values[j]; !value.Overlaps(truth) {
			t.Fatalf("value %d is %v, not %v", j, truth, value)
		}
	}
	if r.Rank >= 0 && o.Rank >= 0 && r.Rank != o.Rank {
		t.Fatalf("the rank is %d, not %d", o.Rank, r.Rank)
	}
	norm := o.Values[0].MaxAbs().Max(o.Values[len(o.Values)-1].MaxAbs())
	if got := r.Norm(t.Context()); got.MaxAbs().Less(norm.Mul(precision.BoundOf(1-1e-15))) || norm.Less(got.MinAbs()) ||
		got.MinAbs().Scale(-7).Less(got.Rad()) {
		t.Fatalf("the norm is %v, not %v", norm, got)
	}
	for k, match := range r.matches {
		j := r.places[match]
		err := r.Values[j].Sub(precision.FromFloat64(result.Values[k]), oracleBits).Div(r.Values[j], oracleBits)
		if r.Sharp && !r.Values[j].IsZero() && !isSharp(err) {
			t.Fatalf("the error of value %d is only known as %v", j, err)
		}
	}
	var clusters []linalg.Group
	spans, _ := r.clusters(r.p.clusterGap())
	for _, s := range spans {
		blocks := r.certificate.Blocks[s.first:s.end]
		first, last := r.places[blocks[0].From], r.places[blocks[len(blocks)-1].To-1]
		clusters = append(clusters, linalg.Group{From: first, To: last + 1})
	}
	for side, x := range map[Side]mat.Matrix{Left: result.Left, Right: result.Right} {
		if x != nil {
			o.checkSines(t, r, side, x, r.Groups)
			o.checkSines(t, r, side, x, clusters)
		}
	}
}

func (o oracle) checkSines(t *testing.T, r *Reference, side Side, x mat.Matrix, runs []linalg.Group) {
	t.Helper()
	var subspaces []linalg.Group
	for _, match := range r.matches {
		for runs[0].To <= r.places[match] {
			runs = runs[1:]
		}
		subspaces = append(subspaces, runs[0])
	}
	for k, bounds := range r.Angles(t.Context(), side, x, subspaces).Sines[0] {
		sine := precision.Interval(bounds.Low.Big(), bounds.High.Big(), oracleBits)
		truth := o.sine(t, side, mat.Col(nil, k, x), subspaces[k].From, subspaces[k].To)
		if !sine.Overlaps(truth) || r.Sharp && !isSharp(sine) {
			t.Fatalf("side %d: sine %d is %v, not %v", side, k, truth, sine)
		}
	}
}

func isSharp(err precision.Ball) bool {
	return !err.MinAbs().Mul(precision.BoundOf(0.01)).Max(precision.BoundOf(1e-24)).Less(err.Rad())
}

func proveEither(t *testing.T, a Matrix, result Result, symmetric bool) (*Reference, error) {
	if symmetric {
		return Eigen(t.Context(), a, result)
	}
	return SVD(t.Context(), a, result)
}

// spoil returns the result as somebody might bring it.
func spoil(rng *rand.Rand, r Result) (Result, string) {
	switch rng.IntN(12) {
	case 0, 1:
		return r.inFloat32(), "float32"
	case 2:
		r.Left = nil
		return r, "no left"
	case 3:
		r.Right = nil
		return r, "no right"
	case 4:
		r.Left, r.Right = nil, nil
		return r, "values"
	case 5:
		noise := math.Pow(10, -14*rng.Float64())
		return r.changed(func(x float64) float64 { return x + noise*rng.NormFloat64() }), "noisy"
	case 6:
		exp := rng.IntN(1800) - 900
		return r.changed(func(x float64) float64 { return math.Ldexp(-3*x, exp) }), "stretched"
	case 7:
		list := make([]int, len(r.Values))
		for k := range list {
			list[k] = rng.IntN(len(list))
		}
		mixed := r.pick(list)
		r.Left, r.Right = mixed.Left, mixed.Right
		return r, "mixed up"
	}
	return r, "as it is"
}

func TestPropertyErrorsAreThoseOfTheFullEngine(t *testing.T) {
	for seed := range cases(t, 160) {
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		f, symmetric := families[seed%len(families)], rng.IntN(2) == 0
		rows, cols := 1+rng.IntN(20), 1+rng.IntN(20)
		if symmetric || rng.IntN(3) == 0 {
			cols = rows
		}
		a := f.make(rng, rows, cols, symmetric)
		if symmetric {
			a = mirrored(a)
		}
		result := decompose(a, symmetric)
		if rng.IntN(3) == 0 {
			result = result.leading(1+rng.IntN(len(result.Values)), End(rng.IntN(3)))
		}
		result, how := spoil(rng, result)
		if exp := rng.IntN(1900) - 950; rng.IntN(4) == 0 {
			a.Apply(func(_, _ int, x float64) float64 { return math.Ldexp(x, exp) }, a)
			for j, value := range result.Values {
				result.Values[j] = math.Ldexp(value, exp)
			}
		}
		form := rng.IntN(4)
		t.Run(fmt.Sprintf("%d %s %dx%d symmetric=%v %s", seed, f.name, rows, cols, symmetric, how), func(t *testing.T) {
			m := FromFloats(a)
			switch form {
			case 0:
				m = sparseOf(a)
				m.source = linalg.FloatSource(a)
			case 1:
				m = FromSource(t.Context(), linalg.FloatSource(a))
			}
			r, err := proveEither(t, m, result, symmetric)
			// The vectors of a 2×2 matrix can be exact, which a close pair of values hides.
			if f.within && (f.name != "clusters" || min(rows, cols) > 2) && (err != nil || !r.Sharp) {
				t.Errorf("it is not sharp: %v", err)
			}
			if err == nil && r.Placed {
				newOracle(t, linalg.FloatSource(a), symmetric).check(t, r, result)
			}
		})
	}
}
