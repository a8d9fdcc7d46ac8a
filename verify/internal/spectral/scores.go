package spectral

// The samples' projections on the components: σⱼuⱼ, or √λⱼvⱼ.

import (
	"context"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

// scoreSide has the vectors that the scores are multiples of.
func (q Question) scoreSide() truth.Side {
	if q.Symmetric() {
		return truth.Right
	}
	return truth.Left
}

// scoreLength is the norm of the scores of a component with the given value.
func (r *Reference) scoreLength(value precision.Ball) precision.Ball {
	switch {
	case !r.Symmetric():
		return value
	case value.Sign() < 0:
		return precision.Ball{}
	}
	return value.Sqrt(uint(r.bits()))
}

// measureScores measures the scores that an answer has, or else those that its vectors give.
func (r *Reference) measureScores(ctx context.Context, m *Measurement) {
	if !r.HasScores() {
		return
	}
	if m.answer.Scores.Dense != nil {
		for j, angle := range r.angles(ctx, m, r.scoreSide(), m.answer.Scores) {
			m.Components[j].ScoreError = r.givenScoreError(angle, r.Values[m.Components[j].Place])
		}
		return
	}
	for j, c := range m.Components {
		want := r.Values[c.Place]
		if angle := c.Angles[r.scoreSide()]; angle != nil && want.Sign() > 0 {
			length := r.scoreLength(c.Value).Mul(angle.Length, uint(r.bits()))
			m.Components[j].ScoreError = r.distance(length, r.scoreLength(want), angle.Sine)
		}
	}
}

// givenScoreError judges the scores of a true zero against those of the largest value.
func (r *Reference) givenScoreError(angle Angle, value precision.Ball) audit.Range {
	if r.Whitened {
		length := precision.FromInt64(int64(r.samples() - 1)).Sqrt(uint(r.bits()))
		return r.distance(angle.Length, length, angle.ClusterSine).Max(audit.Exactly(angle.Overlap))
	}
	want := r.scoreLength(value)
	if want.Sign() > 0 {
		return r.distance(angle.Length, want, angle.ClusterSine).Max(audit.Exactly(angle.Overlap))
	}
	distance := audit.RangeOf(angle.Length.Widen(want.MaxAbs()))
	return audit.Relative(distance, audit.RangeOf(want), audit.RangeOf(r.scoreLength(r.Truth.Norm())))
}

// distance is the relative error of a vector of some length, at an angle θ to one of the
// wanted length. With ρ the ratio of the lengths, its square is (ρ cos θ − 1)² + (ρ sin θ)².
func (r *Reference) distance(length, wanted precision.Ball, sine audit.Range) audit.Range {
	bits := uint(2 * r.bits())
	one, ratio := precision.FromInt64(1), length.Div(wanted, bits)
	at := func(sine precision.Bound) audit.Range {
		s := precision.NewBall(sine.Big(), precision.Bound{})
		along := ratio.Mul(one.Sub(s.Square(bits), bits).Sqrt(bits), bits).Sub(one, bits)
		return audit.RangeOf(along.Square(bits).Add(ratio.Mul(s, bits).Square(bits), bits).Sqrt(audit.ErrorBits))
	}
	return audit.Range{Low: at(sine.Low).Low, High: at(sine.High).High} // it grows with θ
}
