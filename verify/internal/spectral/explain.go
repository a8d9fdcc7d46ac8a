package spectral

// The clauses of a result's verdict.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// explain adds to the evidence what a verdict may say of it.
func (r *Reference) explain(ctx context.Context, m *Measurement, e *audit.Evidence) {
	if len(m.judged) < len(m.Components) {
		const says = "Only %d of its %d components were judged, as --top asks."
		e.Notes = append(e.Notes, fmt.Sprintf(says, len(m.judged), len(m.Components)))
	}
	if !r.Symmetric() && !slices.IsSorted(m.answer.givenOrder) {
		e.Notes = append(e.Notes, "Its values were not in falling order; they were sorted, with their vectors.")
	}
	if e.Unstable() {
		e.Flaw = r.describeFlaw(ctx, m)
	}
	limit := audit.TenToMinus(r.settings.TrustDigits)
	lost := slices.DeleteFunc(slices.Clone(m.judged), func(j int) bool { return m.Components[j].has(limit) == audit.Yes })
	if len(lost) == 0 {
		return
	}
	if kept := len(m.judged) - len(lost); len(m.judged) > 1 {
		have := fmt.Sprintf("only %d of its %d %ss have", kept, len(m.judged), e.Part)
		switch kept {
		case 0:
			have = fmt.Sprintf("none of its %d %ss has", len(m.judged), e.Part)
		case 1:
			have = fmt.Sprintf("only 1 of its %d %ss has", len(m.judged), e.Part)
		}
		e.Shortfall = fmt.Sprintf("%s %g correct digits", have, r.settings.TrustDigits)
	}
	e.Sensitivity = r.sensitivity(m.Components[lost[0]], limit)
	if e.Stable() {
		e.Notes = append(e.Notes, r.spans(ctx, m, lost)...)
	}
}

// sensitivity says why rounding is enough to lose a component.
func (r *Reference) sensitivity(c Component, limit audit.Range) string {
	const cancels = 100
	want := r.Values[c.Place]
	var why string
	switch size := r.relative(want.MaxAbs()); {
	case c.GivenError.AtMost(limit) == audit.Yes:
		why = fmt.Sprintf("value %d is too close to another for rounding to keep their vectors apart", c.Place+1)
	case size > 1.0/cancels:
		why = fmt.Sprintf("rounding swamps value %d", c.Place+1)
	case size == 0:
		why = fmt.Sprintf("value %d is too small beside the largest to survive rounding", c.Place+1)
	default:
		why = fmt.Sprintf("value %d is %s times smaller than the largest, and rounding swamps it",
			c.Place+1, audit.Roughly(1/size))
	}
	if r.vanishes() {
		return "centring leaves next to nothing of the matrix, and all of its rounding errors"
	}
	if ratio := r.overNorm(r.formed().uncentered); r.Center && ratio > cancels {
		why += fmt.Sprintf("; centring leaves 1 part in %s of the matrix, and all of its rounding errors", audit.Roughly(ratio))
	}
	return why
}

// spans tells of vectors that are lost one by one, and right together. Those of a
// null space that rounding has split are such.
func (r *Reference) spans(ctx context.Context, m *Measurement, lost []int) []string {
	const mostNotes, stableError = 2, 30
	limit := audit.TenToMinus(r.settings.TrustDigits)
	noise := (stableError*m.format.Epsilon() + r.excuses(m.format).entries) / limit.Estimate()
	blurs := chains(r.Spectrum, func(j int) bool {
		return r.relative(r.Values[j-1].Sub(r.Values[j], audit.ErrorBits).MinAbs()) <= noise
	})
	var notes []string
	done := -1
	for _, j := range lost {
		blur := blurs[m.Components[j].Place]
		if blur.From <= done || m.Components[j].vectorsHave(limit) == audit.Yes || len(notes) == mostNotes {
			continue
		}
		done = blur.From
		members := slices.DeleteFunc(slices.Clone(m.judged), func(k int) bool { return blurs[m.Components[k].Place] != blur })
		sine := r.spanSine(ctx, m, members, blur)
		if blur.To-blur.From == len(r.Values) || sine.AtMost(limit) != audit.Yes {
			continue
		}
		says := "Vectors %[1]s do span the right subspace, to %[3]d digits: only the choice of basis within it is open."
		if len(members) < blur.To-blur.From {
			says = "Its vectors of values %[1]s do lie in the right subspace, that of values %[2]s, to %[3]d digits."
		}
		if len(members) == 1 {
			says = "Vector %[1]s does lie in the right subspace, to %[3]d digits: only its direction within that is open."
		}
		digits := min(sine.Digits(r.settings.Working), m.format.Digits())
		notes = append(notes, fmt.Sprintf(says,
			ranges(at(m.places(), members), " to ", ", "), ranges(upTo(blur.To)[blur.From:], " to ", ", "), int(digits)))
	}
	return notes
}

// spanSine is the largest sine between one of the members' vectors and a true subspace.
func (r *Reference) spanSine(ctx context.Context, m *Measurement, members []int, span truth.Subspace) audit.Range {
	var worst audit.Range
	for _, side := range r.Sides() {
		x, s := m.answer.Vectors[side], span
		if x.Dense == nil {
			continue
		}
		if s.To == len(r.Values) {
			s.To = r.length(side)
		}
		each := slices.Repeat([]truth.Subspace{s}, len(members))
		for _, sine := range r.Truth.Angles(ctx, side, x.Pick(members), r.angleDigits(m.format), each).Sines[0] {
			worst = worst.Max(sine)
		}
	}
	return worst
}

// describeFlaw names what no stable algorithm gives, or is "" for only a large error.
func (r *Reference) describeFlaw(ctx context.Context, m *Measurement) string {
	worst, _ := r.worstFlaw(m.flaws, m.format)
	if worst.says != "" {
		return worst.says
	}
	if worst.defect == nil {
		return ""
	}
	if mixUp := r.transposed(ctx, m, worst.size); mixUp != "" {
		return mixUp
	}
	if worst.defect.Kind == truth.Orthogonality {
		return r.describeSkew(m, worst.defect.Side)
	}
	return r.describeFlip(ctx, m)
}

// describeSkew names the largest entry of QᵀQ − I.
func (r *Reference) describeSkew(m *Measurement, side truth.Side) string {
	x := m.answer.Vectors[side].Pick(m.judged)
	cosines, places := r.cosinesOf(x.Dense), at(m.places(), m.judged)
	var says string
	worst := r.stableLimit(m.format) * m.format.Epsilon() / float64(len(places))
	for j, place := range places {
		if length := floats.Norm(mat.Col(nil, j, x.Dense), 2); math.Abs(length-1) > worst {
			worst = math.Abs(length - 1)
			says = fmt.Sprintf("%s %d has the length %s", r.vectorName(side), place+1, beside1(length))
		}
		if i, cosine := largestBefore(cosines, j); math.Abs(cosine) > worst {
			worst = math.Abs(cosine)
			says = fmt.Sprintf("%ss %d and %d have the dot product %.2g", r.vectorName(side), places[i]+1, place+1, cosine)
		}
	}
	return says
}

// beside1 prints x so that its distance from 1 shows.
func beside1(x float64) string {
	switch distance := x - 1; {
	case math.Abs(distance) > 0.01:
		return fmt.Sprintf("%.3g", x)
	case distance < 0:
		return fmt.Sprintf("1 − %.2g", -distance)
	default:
		return fmt.Sprintf("1 + %.2g", distance)
	}
}

// describeFlip finds a pair of singular vectors with opposite signs.
func (r *Reference) describeFlip(ctx context.Context, m *Measurement) string {
	u, v := m.answer.Vectors[truth.Left], m.answer.Vectors[truth.Right]
	if u.Dense == nil || v.Dense == nil {
		return ""
	}
	u = u.Pick(m.judged)
	images := r.Truth.Times(ctx, truth.Right, v.Pick(m.judged).Dense)
	noise := r.stableLimit(m.format) * workingEpsilon(m.format)
	for k, c := range at(m.Components, m.judged) {
		size := r.relative(c.Value.MaxAbs())
		if along := mat.Dot(u.ColView(k), images.ColView(k)); size > noise && math.Abs(along+size) < size/10 {
			return fmt.Sprintf("left and right vector %d have opposite signs, so that U·S·Vh is not the matrix", c.Place+1)
		}
	}
	return ""
}

// transposed tries each square set of vectors the other way round.
func (r *Reference) transposed(ctx context.Context, m *Measurement, asGiven float64) string {
	const clearly = 1000
	for _, side := range r.Sides() {
		x := m.answer.unsorted[side]
		if x.Dense == nil || x.Count() != r.length(side) {
			continue
		}
		c := m.candidate(upTo(len(m.Components)))
		c.Vectors[side] = x.Transposed().Pick(m.answer.givenOrder)
		isLarge := func(d truth.Defect) bool { return !(r.estimate(ctx, d) < asGiven/clearly) }
		if slices.ContainsFunc(r.Truth.Defects(c), isLarge) {
			continue
		}
		if r.arrayName(side) == "Vh" {
			return "Vh looks transposed: it must have the vectors as rows, so pass V.T"
		}
		return "the array " + r.arrayName(side) + " looks transposed: it must have the vectors as columns"
	}
	return ""
}
