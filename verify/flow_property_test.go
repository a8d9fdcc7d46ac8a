package verify_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/soak"
)

// pathCase is a random problem, with its dynamics a′ = b − g·a in fractions.
type pathCase struct {
	x, y, test, testTargets verify.Data
	options                 verify.FlowOptions
	g, b                    ratRows
}

func randomPathCase(rng *rand.Rand, largest int, decades float64) pathCase {
	rows, cols := 1+rng.IntN(largest), 1+rng.IntN(largest)
	c := pathCase{x: randomData(rng, rows, cols, decades)}
	if c.test = randomData(rng, 1+rng.IntN(4), cols, decades); rng.IntN(5) == 0 {
		c.test = c.x
	}
	c.y, c.testTargets = randomTargets(rng, c.x), randomTargets(rng, c.test)
	c.options = verify.FlowOptions{Test: c.test, TestTargets: c.testTargets, Ridge: randomRidge(rng)}
	c.options.Digits = []int{5, 30, 30, 60}[rng.IntN(4)]
	if rng.IntN(2) == 0 {
		c.options.Routes = []string{}
	}
	x, unit := ratRowsOf(c.x), big.NewRat(1, int64(rows*cols))
	c.g = diagonalFrom(cols, cols).plus(unit, x.t().mul(x).plus(c.options.Ridge, diagonalFrom(cols, 0)))
	c.b = zeroColumn(cols).plus(unit, x.t().mul(ratRowsOf(c.y)))
	return c
}

// check runs the audit and compares it with the coefficients that oracle gives for each time.
func (c pathCase) check(t *testing.T, rng *rand.Rand, slack *big.Rat, oracle func(time float64) ratRows) {
	t.Helper()
	capped := rng.IntN(5) == 0 // so low that a false bound would show
	if capped {
		c.options.MaxBits = 130 + rng.IntN(150)
	}
	f, err := verify.Flow(t.Context(), c.x, c.y, c.options)
	if capped && errors.Is(err, verify.ErrNotProved) && !f.Reference.Certified {
		return
	}
	if err != nil {
		t.Error(err)
		return
	}
	x, y, testTargets := ratRowsOf(c.x), ratRowsOf(c.y), ratRowsOf(c.testTargets)
	if _, rank := leastNorm(x.t().mul(x), zeroColumn(len(c.g))); f.Reference.Rank == nil && !capped {
		t.Errorf("no rank, want %d", rank)
	} else if f.Reference.Rank != nil && *f.Reference.Rank != rank {
		t.Errorf("rank %d, want %d", *f.Reference.Rank, rank)
	}
	for k, time := range c.options.Times {
		a, _ := leastNorm(c.g, c.b)
		if !math.IsInf(time, 0) {
			a = oracle(time)
		}
		p, at, balls := f.Reference.Times[k], fmt.Sprintf(" at %v", time), ballCheck{t, c.options.Digits, slack}
		balls.holdsNorm("norm"+at, p.Norm, a.squares())
		balls.holdsError("training error"+at, p.TrainError, meanSquaredResidual(x, a, y), y)
		balls.holdsError("test error"+at, *p.TestError, meanSquaredResidual(ratRowsOf(c.test), a, testTargets), y)
	}
}

func TestPropertyDescentMatchesALiteralLoop(t *testing.T) {
	soak.Each(t, 150, func(t *testing.T, rng *rand.Rand) {
		c := randomPathCase(rng, 6, 30)
		// The trace is at least λmax, and equal to it at rank one.
		rate := big.NewRat(0, 1)
		for i := range c.g {
			rate.Add(rate, c.g[i][i])
		}
		if rate.Sign() == 0 {
			rate.SetInt64(1)
		}
		rate.Quo([]*big.Rat{big.NewRat(1, 1), big.NewRat(1999, 1000), big.NewRat(1, 1e12), big.NewRat(3, 5)}[rng.IntN(4)], rate)
		c.options.Steps, c.options.Rate, c.options.Times = true, rate, []float64{float64(2 + rng.IntN(6)), 0, 1, math.Inf(1)}
		c.check(t, rng, new(big.Rat), func(steps float64) ratRows {
			a := zeroColumn(len(c.g))
			for range int(steps) {
				a = a.plus(rate, c.b.plus(big.NewRat(-1, 1), c.g.mul(a)))
			}
			return a
		})
	})
}

// The cap is too low to find the singular values that the faint columns or rows make.
func TestPropertyFiniteTimesNeedNoRank(t *testing.T) {
	soak.Each(t, 10, func(t *testing.T, rng *rand.Rand) {
		rows, cols := 2+rng.IntN(4), 2+rng.IntN(4)
		x, y := mat.NewDense(rows, cols, nil), randomData(rng, rows, 1, 0)
		faint := math.Ldexp(1, -330-rng.IntN(100))
		x.Apply(func(i, j int, _ float64) float64 {
			if rows < cols && i == 0 || rows >= cols && j == 0 {
				return faint * rng.NormFloat64()
			}
			return rng.NormFloat64()
		}, x)
		test, testTargets := randomData(rng, 2, cols, 0), randomData(rng, 2, 1, 0)
		o := verify.FlowOptions{Test: test, TestTargets: testTargets, Ridge: big.NewRat(int64(rng.IntN(2)), 7), Times: []float64{0.5, 1e30}}
		if o.MaxBits = 640; o.Ridge.Sign() > 0 {
			o.Times = append(o.Times, math.Inf(1))
		}
		phi, targets, unit := ratRowsOf(verify.Data{Dense: x}), ratRowsOf(y), big.NewRat(1, int64(rows*cols))
		pull, uncapped := phi.t().mul(targets).squares(), o
		uncapped.MaxBits = 0
		// If only the faint row has a target, the whole path lies below the cap.
		hidden := pull.Sign() != 0 && pull.Cmp(tenToThe(-150)) < 0
		if _, err := verify.Flow(t.Context(), x, y, o); errors.Is(err, verify.ErrNotProved) != hidden {
			t.Errorf("hidden path: %v, but got %v", hidden, err)
			return
		}
		f := auditFlow(t, x, y, map[bool]verify.FlowOptions{false: o, true: uncapped}[hidden])
		g := diagonalFrom(cols, cols).plus(unit, phi.t().mul(phi).plus(o.Ridge, diagonalFrom(cols, 0)))
		b := zeroColumn(cols).plus(unit, phi.t().mul(targets))
		for k, p := range f.Reference.Times {
			a, _ := leastNorm(g, b)
			if time := new(big.Rat).SetFloat64(o.Times[k]); time != nil {
				a = flowBySquaring(g, b, time, 1500)
			}
			balls := ballCheck{t, 30, tenToThe(-200)}
			balls.holdsNorm("norm", p.Norm, a.squares())
			balls.holdsError("training error", p.TrainError, meanSquaredResidual(phi, a, targets), targets)
			balls.holdsError("test error", *p.TestError, meanSquaredResidual(ratRowsOf(test), a, ratRowsOf(testTargets)), targets)
		}
		if pull.Sign() != 0 && !hidden && f.Reference.Rank != nil {
			t.Errorf("the rank %d was found", *f.Reference.Rank)
		}
		o.Ridge, o.Times = nil, []float64{math.Inf(1)}
		if _, err := verify.Flow(t.Context(), x, y, o); !errors.Is(err, verify.ErrNotProved) {
			t.Errorf("the end needs the rank, but got %v", err)
		}
	})
}

func TestPropertyFlowMatchesTheMatrixExponential(t *testing.T) {
	soak.Each(t, 60, func(t *testing.T, rng *rand.Rand) {
		c := randomPathCase(rng, 5, 6)
		c.options.Times = []float64{math.Pow(10, 16*rng.Float64()-4), 1e-30, math.Inf(1)}
		c.check(t, rng, tenToThe(-200), func(time float64) ratRows {
			return flowBySquaring(c.g, c.b, new(big.Rat).SetFloat64(time), 1200)
		})
	})
}
