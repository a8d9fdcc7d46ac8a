package audit

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// toy is the problem of one number, whose condition number and enclosure can be set.
type toy struct {
	truth, condition float64
	// radius gives that of the enclosure, for so many working digits.
	radius     func(digits int) float64
	neighbours []float64
	proofs     *int

	digits int
}

func (t toy) problem() *Problem[float64, struct{}] {
	route := func(name string, off float64, loss Loss) Route[float64] {
		run := func(_ context.Context, f machine.Format) (float64, error) {
			return t.truth * (1 + off*f.Epsilon()), nil
		}
		return Route[float64]{Name: name, Algorithm: Described(name), Loss: loss, Run: run}
	}
	return &Problem[float64, struct{}]{
		Subject: "number", Entries: func(x float64) [][]float64 { return [][]float64{{x}} },
		Routes: []Route[float64]{route("sound", 1, Loss{}), route("lossy", 1e14, Loss{Gram, "it squares"})},
		Prove: func(_ context.Context, job *Job[float64]) (Reference[float64, struct{}], error) {
			if t.proofs != nil {
				*t.proofs++
			}
			if job.MaxBits > 0 {
				return nil, fmt.Errorf("%w: capped", linalg.ErrNotProved)
			}
			proved := t
			proved.digits = job.Working
			return proved, nil
		},
	}
}

func (t toy) Measure(_ context.Context, x float64, f machine.Format) (struct{}, Evidence) {
	truth := precision.FromFloat64(t.truth)
	if t.radius != nil {
		truth = truth.Widen(precision.BoundOf(t.radius(t.digits)))
	}
	size := RelativeError(precision.FromFloat64(x), truth, Exactly(1))
	e := Evidence{Errors: []Error{{Name: "it", Size: size}}, StableLimit: 10}
	e.SetBackward(Exactly(math.Abs(x/t.truth-1) / f.Epsilon() / max(t.condition, 1)))
	return struct{}{}, e
}

func (t toy) Guesses(context.Context, *Job[float64], *Attempt[float64, struct{}]) iter.Seq[Guess[float64, struct{}]] {
	var guesses []Guess[float64, struct{}]
	for _, truth := range t.neighbours {
		guesses = append(guesses, Guess[float64, struct{}]{
			Loss: Loss{Why: "it is another"}, Flags: []string{"--truth", Spell(truth)}, Problem: toy{truth: truth}.problem(),
		})
	}
	return slices.Values(guesses)
}

func (toy) Changes(context.Context, *Job[float64], *Attempt[float64, struct{}]) iter.Seq[Change[float64, struct{}]] {
	return slices.Values([]Change[float64, struct{}]{{Advice: "square", Route: "lossy"}, {Advice: "take care", Route: "sound"}})
}

func (toy) Arrays(context.Context) ([]Array, error) { return nil, nil }

func TestVerdicts(t *testing.T) {
	plain := toy{truth: math.Pi, neighbours: []float64{7, math.E, math.Pi * (1 + 1e-13)}}
	for want, c := range map[string]struct {
		toy
		result float64
	}{
		"right":                                   {plain, math.Pi},
		"limited take care":                       {toy{truth: math.Pi, condition: 1e15}, 3.1},
		"avoidable gram take care":                {plain, 3.1},
		"right gram take care":                    {plain, 3.1405},
		"right precision take care":               {plain, float64(float32(math.Pi))},
		"other-problem --truth 2.718281828459045": {plain, math.E},
		"wrong take care":                         {plain, math.Pi + 1e-9},
		"undecided":                               {toy{truth: math.Pi, radius: func(int) float64 { return 1 }}, math.Pi},
	} {
		o, err := Run(t.Context(), c.problem(), Settings{}, Result[float64]{Answer: c.result})
		if err != nil {
			t.Fatal(err)
		}
		v := o.Attempts[0].Verdict
		words := append([]string{string(v.Kind), string(v.Cause)}, v.Flags...)
		if v.Remedy != nil {
			words = append(words, v.Remedy.Advice)
		}
		if got := strings.Join(strings.Fields(strings.Join(words, " ")), " "); got != want {
			t.Errorf("got %s, want %s: %s", got, want, v.Summary)
		}
	}
}

func TestAnUndecidedGateGetsMoreDigitsOnce(t *testing.T) {
	for narrowsAt, want := range map[int]Decision{90: Yes, 91: Unknown} {
		proofs := 0
		radius := func(digits int) float64 { return map[bool]float64{false: 1e-9, true: 1e-40}[digits >= narrowsAt] }
		o, err := Run(t.Context(), toy{truth: 3, radius: radius, proofs: &proofs}.problem(), Settings{MinDigits: 12}, Result[float64]{Answer: 3})
		if err != nil || o.Gates[0].Passed != want || proofs != 2 {
			t.Errorf("narrow from %d digits: %v, %+v after %d proofs", narrowsAt, err, o.Gates, proofs)
		}
	}
}

func TestAKeptProofJudgesMoreResults(t *testing.T) {
	proofs := 0
	first, err := Run(t.Context(), toy{truth: 3, proofs: &proofs}.problem(), Settings{MinDigits: 3}, Result[float64]{Answer: 3})
	if err != nil {
		t.Fatal(err)
	}
	second, err := first.With(t.Context(), Result[float64]{Answer: 3.1})
	if err != nil || proofs != 1 || len(first.Attempts) != 3 || second.Attempts[1].Name != "result-2" {
		t.Fatalf("%v, after %d proofs", err, proofs)
	}
	if len(first.Gates) != 1 || second.Gates[0].Passed != Yes || second.Gates[1].Passed != No {
		t.Errorf("the gates are %+v, and then %+v", first.Gates, second.Gates)
	}
}

func TestWithNoProofNothingIsClaimed(t *testing.T) {
	o, err := Run(t.Context(), toy{truth: 3}.problem(), Settings{MaxBits: 1, MinDigits: 3}, Result[float64]{Answer: 3, Format: "float8"})
	if err == nil || o.Gates[0].Passed != Unknown || o.Attempts[0].Verdict.Kind != Undecided || !strings.Contains(o.Warnings[0], "float8") {
		t.Errorf("got %v, %+v", err, o)
	}
}

func TestATruthThatMayBeZeroProvesNoDigit(t *testing.T) {
	aroundZero, limit := precision.Ball{}.Widen(precision.Pow2(-200)), TenToMinus(3)
	for _, c := range []struct {
		value float64
		truth precision.Ball
		want  Decision
	}{
		{0, precision.Ball{}, Yes},
		{1e-9, precision.Ball{}, Yes},
		{0.1, precision.Ball{}, No},
		{0, aroundZero, Unknown},
		{1e-9, aroundZero, Unknown},
		{0.1, aroundZero, No},
		{0, precision.FromInt64(1).Scale(-6000), No},
		{math.NaN(), precision.FromInt64(1), No},
	} {
		if got := RelativeError(precision.FromFloat64(c.value), c.truth, Exactly(1)).AtMost(limit); got != c.want {
			t.Errorf("%v for %v: got %v, want %v", c.value, c.truth, got, c.want)
		}
	}
}

func TestRangesAtALimit(t *testing.T) {
	wide := Range{precision.BoundOf(1), precision.BoundOf(2)}
	for limit, want := range map[float64]Decision{0.5: No, 1: Unknown, 1.5: Unknown, 2: Yes} {
		if got := wide.AtMost(Exactly(limit)); got != want {
			t.Errorf("[1, 2] against %v: got %v, want %v", limit, got, want)
		}
	}
	if Exactly(1.5).AtMost(wide) != Unknown || wide.Over(wide) != (Range{precision.BoundOf(0.5), precision.BoundOf(2)}) {
		t.Error("a range is taken for one of its ends")
	}
}
