package flow

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

func (t trajectory) verdict() []doc.Note {
	var notes []doc.Note
	if len(t.Routes) > 0 && !t.Judged {
		notes = append(notes, t.trust())
	}
	if t.Stopping != nil {
		notes = append(notes, t.stopping(), t.rise())
	} else if !t.Judged {
		notes = append(notes, doc.Note{Text: "With --test FILE the report also finds the best stopping time."})
	}
	return notes
}

func (t trajectory) trust() doc.Note {
	if len(t.Answered) == 0 {
		return doc.Note{Text: "No route gave an answer.", Tone: doc.Bad}
	}
	var sound, spans []string
	for _, r := range t.Answered {
		switch {
		case t.throughout(r.TrustedUntil):
			sound = append(sound, r.Name)
		case r.TrustedUntil == nil:
			spans = append(spans, "by "+r.Name+" not even at first")
		default:
			spans = append(spans, "by "+r.Name+" only until "+t.moment(*r.TrustedUntil))
		}
	}
	digits := number.CorrectDigits(t.TrustDigits)
	evaluated := "at the time evaluated"
	if count := len(t.Reference.Times); count > 1 {
		evaluated = fmt.Sprintf("at all %d times evaluated", count)
	}
	switch {
	case spans == nil:
		return doc.Note{Tone: doc.Good, Text: fmt.Sprintf("This path is safe in %s: it has %s %s, by %s.",
			t.Precision, digits, evaluated, words.List(sound))}
	case sound != nil:
		return doc.Note{Tone: doc.Doubtful, Text: fmt.Sprintf("The method matters here: the path has %s %s by %s, but %s.",
			digits, evaluated, words.List(sound), words.List(spans))}
	}
	return doc.Note{Tone: doc.Doubtful, Text: fmt.Sprintf("No route follows the whole path in %s: it has %s %s.",
		t.Precision, digits, words.List(spans))}
}

func (t trajectory) stopping() doc.Note {
	s := t.Stopping
	text := fmt.Sprintf("The true test error (mean square) is least at %s, %s", t.moment(s.BestTime),
		number.ThreeDigits(s.BestError))
	if s.PlateauFrom != s.PlateauUntil {
		text += fmt.Sprintf("; its root stays within 2× of that from %s to %s", timeText(s.PlateauFrom),
			timeText(s.PlateauUntil))
	}
	if s.FinalTime != s.BestTime {
		text += fmt.Sprintf("; at %s it is %s", t.moment(s.FinalTime), number.ThreeDigits(s.FinalError))
	}
	return doc.Note{Text: words.Sentence(text)}
}

// rise says whether the late rise of the test error is real or rounding.
func (t trajectory) rise() doc.Note {
	s := t.Stopping
	factor := number.Rough(verify.Number(math.Sqrt(float64(s.FinalError / s.BestError))))
	n := doc.Note{Text: "There is no late rise: the root of the test error ends within 10% of its best."}
	switch s.Rise {
	case verify.RiseReal:
		n.Text = fmt.Sprintf("The late rise (%s× in the root) is real: exact arithmetic has it.", factor)
	case verify.RiseFromInput:
		n = doc.Note{
			Text: fmt.Sprintf(
				"The late rise (%s× in the root) comes from singular values below the rounding of the input: "+
					"without them it is gone.",
				factor),
			Tone: doc.Doubtful,
		}
	}
	var inflated []string
	for _, r := range t.Shown {
		if r.FalseRise {
			inflated = append(inflated, r.Name)
		}
	}
	if inflated != nil {
		n.Text, n.Tone = n.Text+" The larger rise of "+words.List(inflated)+" is the computation's error.", doc.Bad
	}
	return n
}

func (t trajectory) causes() []doc.Note {
	var notes, algorithms []doc.Note
	for _, r := range t.Routes {
		// What a Gram route does with λ ≤ 0 decides its late times, so it is always said.
		algorithms = append(algorithms, doc.Note{
			Label:  r.Name,
			Text:   words.Sentence("Algorithm: " + r.Algorithm),
			Detail: t.Judged || !strings.HasPrefix(r.Name, "gram"),
		})
		switch {
		case r.Verdict != nil: // which has said it all
		case r.Error != "":
			notes = wording.AddCause(notes,
				doc.Note{Label: r.Name, Text: words.Sentence("No answer: " + r.Error), Tone: doc.Bad, Detail: t.Judged})
		case len(r.Times) > 0 && !t.throughout(r.TrustedUntil):
			notes = wording.AddCause(notes, doc.Note{Label: r.Name, Text: t.cause(r), Tone: doc.Doubtful, Detail: t.Judged})
		}
	}
	notes = append(notes, algorithms...)
	if g := t.Growth; g != nil {
		text := "The output grows by at most " + number.Rough(g.Output) + "·√t"
		if g.Error > 0 {
			text += ", and the root test error by " + number.Rough(g.Error) + "·√Δt"
		}
		notes = append(notes,
			doc.Note{
				Label: "√t",
				Text:  fmt.Sprintf("%s; Theorem 1 and Corollary 2 allow %s.", text, number.Rough(g.Theorem)),
			},
			doc.Note{
				Label:  "√t",
				Detail: true,
				Text: "Those are the results of Ma, Wu and E, corrected, at δ = 0.05. " +
					"Their argument, carried out on these data with no chance of failure, allows " +
					number.Rough(g.Bound) + ".",
			})
	}
	return notes
}

// cause explains a route's first failure, from what was measured at that time.
func (t trajectory) cause(r verify.TrajectoryRoute) string {
	order := t.inTimeOrder()
	k := order[max(slices.IndexFunc(order, func(k int) bool { return !(r.Times[k].Digits >= t.TrustDigits) }), 0)]
	p, truth := r.Times[k], t.Reference.Times[k]
	text := "First fails at " + t.moment(truth.Time)
	stable := slices.IndexFunc(t.Answered, func(r verify.TrajectoryRoute) bool { return r.Name == "svd" })
	svdHolds := stable >= 0 && t.Answered[stable].Times[k].Digits >= t.TrustDigits
	rank := t.Reference.Rank
	switch {
	case p.Overflow:
		return text + ", where it overflows."
	case r.Name != wording.ResultRoute && number.DigitsOf(truth.CutError) < t.TrustDigits:
		return text + fmt.Sprintf(", where the cut-off alone makes a relative error of %s, and rounding one of %s.",
			number.Rough(truth.CutError), number.Rough(p.RoundingError))
	case svdHolds && r.Name == "naive":
		return text + ", where svd holds: 1 − exp cancels. Avoidable."
	case svdHolds && strings.HasPrefix(r.Name, "gram"):
		return text + ", where svd holds: the Gram matrix has lost the small singular values. Avoidable."
	case svdHolds:
		return text + ", where svd holds, so the loss is avoidable."
	case stable < 0:
		return text + "."
	case rank != nil && *rank < len(t.Reference.SingularValues):
		return text + fmt.Sprintf(". Φ has rank %d of %d, and rounding makes its zero singular values nonzero.", *rank,
			len(t.Reference.SingularValues))
	}
	return text + fmt.Sprintf(". The path is ill-conditioned there: Φ has the condition number %s.",
		number.Power(t.Reference.Log10Condition))
}

func (t trajectory) proved() []doc.Note {
	notes := []doc.Note{
		wording.SpectrumNote("Φ", t.Reference.DesignSpectrum),
		{
			Text: "Errors that have decayed far below the targets' mean square are given as 0 ± a bound. " +
				"The best time and the plateau " +
				"are those among the times shown, and the constants of √t are estimates.",
			Detail: true,
		},
	}
	if t.Features != nil {
		notes = append(notes,
			doc.Note{Text: "The features were formed from the points with no rounding.", Detail: true})
	}
	return notes
}
