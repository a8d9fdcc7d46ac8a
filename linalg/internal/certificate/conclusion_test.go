package certificate

import (
	"context"
	"math/big"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
	"github.com/truedigits/truedigits/linalg/internal/rank"
	"github.com/truedigits/truedigits/precision"
)

func ball(mid, rad float64) precision.Ball {
	return precision.FromFloat64(mid).Widen(precision.BoundOf(rad))
}

// certified returns a certificate with a block of the given size for each value.
func certified(size int, values ...precision.Ball) *Certificate {
	c := &Certificate{Proved: true, Bits: 60, Residuals: &Residuals{Mu: fixed.Identity(1)}}
	for k, v := range values {
		c.Blocks = append(c.Blocks, Block{
			From: k * size, To: (k + 1) * size, Value: v, Interval: v,
			GapAbove: precision.Infinite(), GapBelow: precision.Infinite(),
		})
	}
	return c
}

func TestZerosAreOnlyThoseThatAreCounted(t *testing.T) {
	for name, c := range map[string]struct {
		problem     Problem
		zeros, rank int
	}{
		"none known":       {Problem{}, 0, -1},
		"one, of any sign": {Problem{MinZeros: 1}, 0, -1},
		"one, the least":   {Problem{MinZeros: 1, Semidefinite: true}, 1, -1},
		"both":             {Problem{MinZeros: 2}, 2, 2},
	} {
		c.problem.N = 4
		found, err := NewProver(c.problem, 1).Conclude(certified(2, ball(5, 0), ball(0, 0.25)))
		if err != nil {
			t.Fatal(err)
		}
		zeros := len(slices.DeleteFunc(found.Values, func(v precision.Ball) bool { return !v.IsZero() }))
		all := c.zeros == 2
		if zeros != c.zeros || found.Rank != c.rank || found.Equal[3] != all || found.Resolved[2] != all {
			t.Errorf("%s: %d zeros, %+v", name, zeros, found)
		}
	}
	if _, err := NewProver(Problem{N: 2}, 1).Conclude(&Certificate{}); err == nil {
		t.Error("an unproved certificate has a conclusion")
	}
}

// A cancelled count stands for one that costs too much: it gives only a lower bound on the rank.
func TestAnUnprovedRankProvesNoZeros(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	p := NewProver(Problem{N: 2, SameRank: func(context.Context) *fixed.Matrix { return fixed.Identity(2) }}, 1)
	p.CountZeros(cancelled)
	if atLeast, _ := p.Zeros(); atLeast != 0 {
		t.Errorf("UNSOUND: the identity has %d zeros", atLeast)
	}
}

func TestResolvedNeedsTheValueAndBothSides(t *testing.T) {
	const tolerance = 0x1p-8 // for one digit and one value
	for name, c := range map[string]struct {
		block Block
		want  bool
	}{
		"narrow": {Block{Value: ball(1, tolerance/4), Skew: precision.BoundOf(tolerance / 4)}, true},
		"wide":   {Block{Value: ball(1, tolerance)}, false},
		"skewed": {Block{Value: ball(1, 0), Skew: precision.BoundOf(tolerance * 1.01)}, false},
		"both":   {Block{Value: ball(1, tolerance*0.6), Skew: precision.BoundOf(tolerance * 0.6)}, true},
	} {
		for _, gram := range []bool{false, true} {
			certificate := certified(1, c.block.Value)
			certificate.Blocks[0].Skew = c.block.Skew
			found, _ := NewProver(Problem{N: 1, Gram: gram}, 1).Conclude(certificate)
			if want := c.want && !(gram && name == "both"); found.Resolved[0] != want { // the long side adds the two
				t.Errorf("%s, Gram %v: resolved is %v", name, gram, !want)
			}
		}
	}
}

func TestASingularValueNearZeroIsBoundedByTheRoot(t *testing.T) {
	found, _ := NewProver(Problem{N: 1, Gram: true}, 1).Conclude(certified(1, ball(1.0/16, 3.0/16)))
	if !found.Values[0].Contains(ball(0.5, 0)) {
		t.Errorf("UNSOUND: %v does not reach √¼", found.Values[0])
	}
}

func TestOnlyEqualValuesAreProvedEqual(t *testing.T) {
	fibonacci := mat.NewDense(2, 2, []float64{89, 55, 55, 34}) // the values are φ¹⁰ and φ⁻¹⁰
	var twice mat.Dense
	twice.Kronecker(mat.NewDiagDense(2, []float64{1, 1}), fibonacci)
	const large, small = 122.99186938124421, 0.008130618755783349
	for name, c := range map[string]struct {
		a      mat.Matrix
		radius float64
		values []precision.Ball
		want   bool
	}{
		"irrational":        {&twice, 0, []precision.Ball{ball(large, 1e-9), ball(small, 1e-9)}, true},
		"an inexact matrix": {&twice, 1e-10, []precision.Ball{ball(large, 1e-9), ball(small, 1e-9)}, false},
		"neighbours":        {mat.NewDiagDense(2, []float64{7, 8}), 0, []precision.Ball{ball(7.5, 0.5)}, false},
		"halves":            {mat.NewDiagDense(2, []float64{7, 7.25}), 0, []precision.Ball{ball(7.125, 0.125)}, false},
	} {
		n, _ := c.a.Dims()
		enclosure := Ball{exactly(c.a), precision.BoundOf(c.radius)}
		p := NewProver(Problem{N: n, Enclose: func(context.Context, int) Ball { return enclosure }}, 1)
		if _, err := p.Enclose(t.Context(), Effort{}); err != nil {
			t.Fatal(err)
		}
		certificate := certified(2, c.values...)
		p.ProveEqual(t.Context(), certificate, rank.MaxWork)
		if got := p.IsEqual(&certificate.Blocks[0]); got != c.want {
			t.Errorf("%s: equal is %v", name, got)
		}
	}
}

func TestARepeatedIntegerMustFillItsBlock(t *testing.T) {
	z := exactly(mat.NewDiagDense(4, []float64{5, 5, 3, 3}))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx   context.Context
		value precision.Ball
		times int
		want  bool
	}{
		"twice":           {t.Context(), ball(5, 0.001), 2, true},
		"three times":     {t.Context(), ball(5, 0.001), 3, false},
		"beside the ball": {t.Context(), ball(5.1, 0.001), 2, false},
		"unproved":        {cancelled, ball(5, 0.001), 4, false},
	} {
		p := NewProver(Problem{N: 4, Quotient: func() (*fixed.Matrix, *big.Int) { return z, big.NewInt(1) }}, 1)
		if got := p.isRepeated(c.ctx, z, c.value, c.times, rank.MaxWork); got != c.want {
			t.Errorf("%s: repeated is %v", name, got)
		}
	}
}
