// Package flow words the findings of flow.
package flow

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// trajectory describes the findings of flow.
type trajectory struct {
	*verify.Trajectory
	wording.Selection[verify.TrajectoryRoute]
}

// Describe turns checked findings into a document.
func Describe(findings *verify.Trajectory) *doc.Document {
	t := trajectory{Trajectory: findings}
	d := &doc.Document{Proof: t.Reference.Proof, Setup: t.setup(), Tidy: t.tidy()}
	if !t.Reference.Certified {
		return d
	}
	t.Selection = wording.Select(findings, t.Routes, func(r verify.TrajectoryRoute) (answer, verdict bool) {
		return len(r.Times) > 0, r.Verdict != nil
	})
	if t.Judged {
		d.Full = []doc.Table{t.summary(t.Answered)}
	} else {
		d.Remedies = wording.RemedyTable(t.Remedies)
	}
	d.Verdict = t.verdict()
	d.Summary = t.summary(t.Shown)
	d.Sample = t.sample()
	d.Figures = t.figures()
	d.Causes = t.causes()
	d.Full = append(d.Full, t.full()...)
	d.Proved = t.proved()
	if !slices.ContainsFunc(t.Routes, func(r verify.TrajectoryRoute) bool { return r.Name == wording.ResultRoute }) &&
		t.Features == nil {
		d.OwnResult = doc.Snippet{
			Intro: "To audit your own path a, a row for each time, add --result mine.npz from:",
			Code:  `np.savez("mine.npz", times=times, coef=a)`,
		}
	}
	return d
}

// Check refuses findings that Describe cannot show.
func Check(t *verify.Trajectory) error {
	n := len(t.Reference.Times)
	if t.Reference.Certified && n == 0 {
		return errors.New("the reference is certified, but reference.times is empty")
	}
	for i, r := range t.Routes {
		if len(r.Times) != 0 && len(r.Times) != n {
			return fmt.Errorf("routes[%d].times has %d entries, but reference.times has %d", i, len(r.Times), n)
		}
	}
	return nil
}

func (t trajectory) setup() []string {
	var setup []string
	if f := t.Features; f != nil {
		kind := f.Kind + " feature"
		if f.Bias {
			kind = "biased " + kind
		}
		setup = append(setup, fmt.Sprintf("%s, seed %d", words.Count(f.Width, kind), f.Seed))
	}
	if t.TestRows > 0 {
		setup = append(setup, words.Count(t.TestRows, "test point"))
	}
	if t.Steps {
		setup = append(setup, "descent at rate "+number.Format(t.Rate, 'g', 6))
	}
	if t.Targets > 0 {
		setup = append(setup, words.Count(t.Targets, "target"))
	}
	settings := map[string]verify.Number{"ridge": t.Ridge, "rcond": t.RCond, "time scale": t.TimeScale}
	return append(setup, wording.PositiveSettings(settings)...)
}

// clock is the word for what the times count.
func (t trajectory) clock() string {
	if t.Steps {
		return "step"
	}
	return "t"
}

// timeText prints a time briefly: 0, 250, 1.6e5, inf.
func timeText(time verify.Time) string {
	if time >= 1e4 && !math.IsInf(float64(time), 0) {
		return number.ShortExponent(strconv.FormatFloat(float64(time), 'e', -1, 64))
	}
	return number.ShortExponent(time.String())
}

// moment is "t = 250" or "step 250".
func (t trajectory) moment(time verify.Time) string {
	if t.Steps {
		return "step " + timeText(time)
	}
	return "t = " + timeText(time)
}

// throughout reports whether until is the latest time.
func (t trajectory) throughout(until *verify.Time) bool {
	return until != nil &&
		!slices.ContainsFunc(t.Reference.Times, func(p verify.TrajectoryPoint) bool { return p.Time > *until })
}

func (t trajectory) inTimeOrder() []int {
	order := lists.UpTo(len(t.Reference.Times))
	slices.SortStableFunc(order,
		func(i, j int) int { return cmp.Compare(t.Reference.Times[i].Time, t.Reference.Times[j].Time) })
	return order
}

func testErrorOf(p verify.TrajectoryPoint) verify.Enclosure {
	if p.TestError == nil {
		return verify.Enclosure{}
	}
	return *p.TestError
}
