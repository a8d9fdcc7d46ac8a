package verify

import (
	"context"
	"fmt"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// describeReference fills in what the reference proved.
func (a *spectralAudit) describeReference(ctx context.Context, steps *stepSpectra) {
	t, digits := a.truth, a.options.workingDigits()
	r := &a.found.Reference
	r.Proof = Proof{Certified: true, Digits: a.options.Digits, Bits: t.Bits}
	r.Values, r.Unresolved = enclosuresOf(t.Values, digits), t.Unresolved
	r.MaxSin, r.Log10Condition = Number(t.MaxSin(ctx).Float64()), undefined
	if rank := t.Rank; rank >= 0 {
		r.Rank = &rank
	}
	smallest := precision.Infinite()
	for _, v := range t.Values {
		if !v.IsZero() {
			smallest = smallest.Min(v.MinAbs())
		}
	}
	if !smallest.IsZero() && !smallest.IsInf() {
		r.Log10Condition = Number(max(t.Norm().MinAbs().Log10()-smallest.Log10(), 0))
	}
	if t.Unresolved > 0 {
		why := fmt.Sprintf("lie too low for the precision cap (the proof took %d bits; --max-bits raises it)", t.Bits)
		if t.Rank < 0 && t.Source.SameRank != nil {
			why += ", or are zeros that cost too much to prove"
		}
		a.warn("%d of %d values %s: they are bounded, but not proved to %d digits", t.Unresolved, len(t.Values), why, a.options.Digits)
	}
	if a.symmetric {
		r.Signs, r.Definiteness = definiteness(t)
	}
	a.found.Rounding = a.rounding(steps)
	if a.describe != nil {
		a.describe(a.found, t)
	}
}

func (a *spectralAudit) warn(format string, args ...any) {
	a.found.Warnings = append(a.found.Warnings, fmt.Sprintf(format, args...))
}

// definiteness returns the proved sign of each eigenvalue, and what they add up to.
func definiteness(t *truth.Decomposition) (signs []string, verdict string) {
	seen := map[string]bool{}
	for _, v := range t.Values {
		sign := []string{"-", "?", "+"}[v.Sign()+1]
		if v.IsZero() {
			sign = "0"
		}
		signs, seen[sign] = append(signs, sign), true
	}
	switch {
	case seen["+"] && seen["-"]:
		return signs, "indefinite"
	case seen["?"] && !t.Source.Semidefinite:
		return signs, "undecided"
	case seen["-"]:
		verdict = "negative "
	default:
		verdict = "positive "
	}
	if seen["0"] || seen["?"] {
		verdict += "semi"
	}
	return signs, verdict + "definite"
}

// rounding compares the spectra of the exact and of the stored entries.
func (a *spectralAudit) rounding(steps *stepSpectra) *Rounding {
	exact, stored := steps.unrounded, steps.stored
	if exact == nil && stored == nil {
		return nil
	}
	if exact == nil {
		exact = a.truth.Values
	}
	if stored == nil {
		stored = a.truth.Values
	}
	digits := a.options.workingDigits()
	r := &Rounding{Exact: enclosuresOf(exact, digits), Stored: enclosuresOf(stored, digits)}
	limit, trusted := tenToMinus(a.options.TrustDigits).MinAbs(), true
	for j, x := range exact {
		moved := stored[j].Sub(x, errorBits)
		r.RelErrors = append(r.RelErrors, numberOf(moved.Div(x, errorBits).Abs()))
		scale := x.MinAbs()
		if x.IsZero() {
			scale = a.truth.Norm().MinAbs()
		}
		if trusted = trusted && !scale.MulDown(limit).Less(moved.MaxAbs()); trusted {
			r.TrustedValues++
		}
	}
	return r
}
