package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify"
)

func (t trajectory) verdict() []note {
	var notes []note
	if len(t.Routes) > 0 {
		notes = append(notes, t.trust())
	}
	if t.Stopping != nil {
		notes = append(notes, t.stopping(), t.rise())
	} else {
		notes = append(notes, note{text: "With --test FILE the report also finds the best stopping time."})
	}
	return notes
}

func (t trajectory) trust() note {
	if len(t.answered) == 0 {
		return note{text: "No route gave an answer.", tone: bad}
	}
	var sound, spans []string
	for _, r := range t.answered {
		switch {
		case t.always(r.TrustedUntil):
			sound = append(sound, r.Name)
		case r.TrustedUntil == nil:
			spans = append(spans, r.Name+" not even at first")
		default:
			spans = append(spans, r.Name+" until "+t.moment(*r.TrustedUntil))
		}
	}
	n := note{tone: good}
	if spans != nil {
		n.tone = doubtful
	}
	if sound != nil {
		spans = append([]string{list(sound) + " at every time"}, spans...)
	}
	n.text = fmt.Sprintf("At least %s in the coefficients: %s.", correctDigits(t.TrustDigits), strings.Join(spans, "; "))
	return n
}

func (t trajectory) stopping() note {
	s := t.Stopping
	text := fmt.Sprintf("The true test error (mean square) is least at %s, %s", t.moment(s.BestTime), threeDigits(s.BestError))
	if s.PlateauFrom != s.PlateauUntil {
		text += fmt.Sprintf("; its root stays within 2× of that from %s to %s", timeText(s.PlateauFrom), timeText(s.PlateauUntil))
	}
	if s.FinalTime != s.BestTime {
		text += fmt.Sprintf("; at %s it is %s", t.moment(s.FinalTime), threeDigits(s.FinalError))
	}
	return note{text: sentence(text)}
}

// rise says whether the late rise of the test error is real or rounding.
func (t trajectory) rise() note {
	s := t.Stopping
	factor := rough(verify.Number(math.Sqrt(float64(s.FinalError / s.BestError))))
	n := note{text: "There is no late rise: the root of the test error ends within 10% of its best."}
	switch s.Rise {
	case verify.RiseReal:
		n.text = fmt.Sprintf("The late rise (%s× in the root) is real: exact arithmetic has it.", factor)
	case verify.RiseFromInput:
		n = note{text: fmt.Sprintf("The late rise (%s× in the root) comes from singular values below the rounding of the input: without them it is gone.", factor), tone: doubtful}
	}
	var inflated []string
	for _, r := range t.answered {
		if r.FalseRise {
			inflated = append(inflated, r.Name)
		}
	}
	if inflated != nil {
		n.text, n.tone = n.text+" The larger rise of "+list(inflated)+" is the computation's error.", bad
	}
	return n
}

func (t trajectory) causes() []note {
	var notes, algorithms []note
	for _, r := range t.Routes {
		// What a Gram route does with λ ≤ 0 decides its late times, so it is always said.
		algorithms = append(algorithms, note{label: r.Name, text: sentence("Algorithm: " + r.Algorithm), detail: !strings.HasPrefix(r.Name, "gram")})
		switch {
		case r.Error != "":
			notes = addCause(notes, note{label: r.Name, text: sentence("No answer: " + r.Error), tone: bad})
		case len(r.Times) > 0 && !t.always(r.TrustedUntil):
			notes = addCause(notes, note{label: r.Name, text: t.cause(r), tone: doubtful})
		}
	}
	notes = append(notes, algorithms...)
	if g := t.Growth; g != nil {
		text := "The output grows by at most " + rough(g.Output) + "·√t"
		if g.Error > 0 {
			text += ", and the root test error by " + rough(g.Error) + "·√Δt"
		}
		notes = append(notes,
			note{label: "√t", text: fmt.Sprintf("%s; Theorem 1 and Corollary 2 allow %s.", text, rough(g.Theorem))},
			note{label: "√t", detail: true, text: "Those are the results of Ma, Wu and E, corrected, at δ = 0.05. " +
				"Their argument, carried out on these data with no chance of failure, allows " + rough(g.Bound) + "."})
	}
	return notes
}

// cause explains a route's first failure, from what was measured at that time.
func (t trajectory) cause(r verify.TrajectoryRoute) string {
	order := t.inTimeOrder()
	k := order[max(slices.IndexFunc(order, func(k int) bool { return !(r.Times[k].Digits >= t.TrustDigits) }), 0)]
	p, truth := r.Times[k], t.Reference.Times[k]
	text := "First fails at " + t.moment(truth.Time)
	stable := slices.IndexFunc(t.answered, func(r verify.TrajectoryRoute) bool { return r.Name == "svd" })
	svdHolds := stable >= 0 && t.answered[stable].Times[k].Digits >= t.TrustDigits
	rank := t.Reference.Rank
	switch {
	case p.Overflow:
		return text + ", where it overflows."
	case r.Name != resultRoute && digitsOf(truth.CutError) < t.TrustDigits:
		return text + fmt.Sprintf(", where the cut-off alone makes a relative error of %s, and rounding one of %s.", rough(truth.CutError), rough(p.RoundingError))
	case svdHolds && r.Name == "naive":
		return text + ", where svd holds: 1 − exp cancels. Avoidable."
	case svdHolds && strings.HasPrefix(r.Name, "gram"):
		return text + ", where svd holds: the Gram matrix has lost the small singular values. Avoidable."
	case svdHolds:
		return text + ", where svd holds, so the loss is avoidable."
	case stable < 0:
		return text + "."
	case rank != nil && *rank < len(t.Reference.SingularValues):
		return text + fmt.Sprintf(". Φ has rank %d of %d, and rounding makes its zero singular values nonzero.", *rank, len(t.Reference.SingularValues))
	}
	return text + fmt.Sprintf(". The path is ill-conditioned there: Φ has the condition number %s.", power(t.Reference.Log10Condition))
}

func (t trajectory) proved() []note {
	notes := []note{spectrumNote("Φ", t.Reference.DesignSpectrum), {
		text: "Errors that have decayed far below the targets' mean square are given as 0 ± a bound. The best time and the plateau " +
			"are those among the times shown, and the constants of √t are estimates.", detail: true,
	}}
	if t.Features != nil {
		notes = append(notes, note{text: "The features were formed from the points with no rounding.", detail: true})
	}
	return notes
}
