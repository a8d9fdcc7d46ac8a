package reports

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/truedigits/truedigits/verify"
)

// trajectory describes the findings of flow.
type trajectory struct {
	*verify.Trajectory
	// answered lists the routes that gave a path, if there is a proof to judge them by.
	answered []verify.TrajectoryRoute
}

func trajectoryDocument(findings *verify.Trajectory) *document {
	t := trajectory{Trajectory: findings}
	d := &document{proof: t.Reference.Proof, setup: t.setup(), tidy: t.tidy()}
	if !t.Reference.Certified {
		return d
	}
	for _, r := range t.Routes {
		if len(r.Times) > 0 {
			t.answered = append(t.answered, r)
		}
	}
	d.verdict, d.summary, d.sample, d.figures = t.verdict(), t.summary(), t.sample(), t.figures()
	d.causes, d.remedies, d.full, d.proved = t.causes(), remedyTable(t.Remedies), t.full(), t.proved()
	if !slices.ContainsFunc(t.Routes, func(r verify.TrajectoryRoute) bool { return r.Name == resultRoute }) && t.Features == nil {
		d.ownResult = snippet{"To audit your own path a, a row for each time, add --result mine.npz from:", `np.savez("mine.npz", times=times, coef=a)`}
	}
	return d
}

func checkTrajectory(t *verify.Trajectory) error {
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
		setup = append(setup, fmt.Sprintf("%s, seed %d", count(f.Width, kind), f.Seed))
	}
	if t.TestRows > 0 {
		setup = append(setup, count(t.TestRows, "test point"))
	}
	if t.Steps {
		setup = append(setup, "descent at rate "+formatNumber(t.Rate, 'g', 6))
	}
	return append(setup, positiveSettings(map[string]verify.Number{"ridge": t.Ridge, "rcond": t.RCond})...)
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
		return shortExponent(strconv.FormatFloat(float64(time), 'e', -1, 64))
	}
	return shortExponent(time.String())
}

// moment is "t = 250" or "step 250".
func (t trajectory) moment(time verify.Time) string {
	if t.Steps {
		return "step " + timeText(time)
	}
	return "t = " + timeText(time)
}

// always reports whether until is the latest time.
func (t trajectory) always(until *verify.Time) bool {
	return until != nil && !slices.ContainsFunc(t.Reference.Times, func(p verify.TrajectoryPoint) bool { return p.Time > *until })
}

func (t trajectory) untilCell(until *verify.Time) cell {
	switch {
	case t.always(until):
		return cell{"always", good}
	case until == nil:
		return cell{"never", bad}
	}
	return cell{timeText(*until), bad}
}

func (t trajectory) summary() table {
	s := table{
		title: "Routes",
		legend: "Trusted until: the latest time up to which the coefficients, or the test error, always have " + correctDigits(t.TrustDigits) +
			". Digits: the coefficients' correct digits, in the 2-norm.",
		columns: []column{
			{name: "route", words: true}, {group: "trusted until", name: "coefficients"}, {group: "trusted until", name: "test error"},
			{group: "digits", name: "fewest"}, {group: "digits", name: "final"}, {name: "λ ≤ 0"},
		},
		keys: 1,
	}
	final := t.inTimeOrder()[len(t.Reference.Times)-1]
	for _, r := range t.answered {
		test, fewest := cell{text: absent}, verify.Number(math.Inf(1))
		if t.Stopping != nil {
			test = t.untilCell(r.TestTrustedUntil)
		}
		for _, p := range r.Times {
			fewest = min(fewest, p.Digits)
		}
		s.rows = append(s.rows, []cell{
			{text: r.Name}, t.untilCell(r.TrustedUntil), test,
			digitsCell(fewest, t.TrustDigits), t.pointDigits(r.Times[final]), {text: strconv.Itoa(r.NonPositive)},
		})
	}
	return s
}

func (t trajectory) pointDigits(p verify.PointError) cell {
	if p.Overflow {
		return cell{"overflow", bad}
	}
	return digitsCell(p.Digits, t.TrustDigits)
}

func (t trajectory) inTimeOrder() []int {
	order := upTo(len(t.Reference.Times))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(t.Reference.Times[i].Time, t.Reference.Times[j].Time) })
	return order
}

// tellingTimes picks the rows of the sample: the ends, the best time, the end of
// the plateau, where routes first fail, and then times spread between.
func (t trajectory) tellingTimes() []int {
	const rows = 6
	order := t.inTimeOrder()
	if len(order) <= rows+3 {
		return order
	}
	position := func(time verify.Time) int {
		return slices.IndexFunc(order, func(k int) bool { return t.Reference.Times[k].Time == time })
	}
	last := len(order) - 1
	wanted := []int{0, last}
	if s := t.Stopping; s != nil {
		wanted = append(wanted, position(s.BestTime), position(s.PlateauUntil))
	}
	for _, r := range t.answered {
		if r.TrustedUntil != nil {
			wanted = append(wanted, position(*r.TrustedUntil)+1)
		}
	}
	var picked []int
	for _, i := range append(wanted, last/5, 4*last/5, 3*last/5, 2*last/5, last/10) {
		if i >= 0 && i <= last && len(picked) < rows && !slices.Contains(picked, i) {
			picked = append(picked, i)
		}
	}
	slices.Sort(picked)
	return pick(order, picked)
}

// timeTable has a row for each listed time.
func (t trajectory) timeTable(title, legend string, indices []int, measures []measure) table {
	s := indexTable(title, legend, indices, measures)
	s.columns[0].name = t.clock()
	for row, k := range indices {
		s.rows[row][0].text = timeText(t.Reference.Times[k].Time)
	}
	return s
}

func testErrorOf(p verify.TrajectoryPoint) verify.Enclosure {
	if p.TestError == nil {
		return verify.Enclosure{}
	}
	return *p.TestError
}

// trueMeasures are the columns of the reference.
func (t trajectory) trueMeasures(digits int) []measure {
	of := func(name string, get func(verify.TrajectoryPoint) verify.Enclosure) measure {
		return measure{column{group: "true", name: name}, func(k int) cell { return cell{text: truth(get(t.Reference.Times[k]), digits)} }}
	}
	return []measure{
		of("‖a‖", func(p verify.TrajectoryPoint) verify.Enclosure { return p.Norm }),
		of("train error", func(p verify.TrajectoryPoint) verify.Enclosure { return p.TrainError }),
		of("test error", testErrorOf),
		{column{name: "cut-off"}, func(k int) cell { return cell{text: rough(t.Reference.Times[k].CutError)} }},
	}
}

const pathLegend = "Errors are mean squared residuals. Digits are those of the coefficients, in the 2-norm. " +
	"Cut-off, if shown, is the relative error that dropping singular values alone makes."

func (t trajectory) sample() table {
	indices, measures := t.tellingTimes(), t.trueMeasures(4)
	for _, r := range t.answered {
		measures = append(measures, measure{column{group: "digits", name: r.Name}, func(k int) cell { return t.pointDigits(r.Times[k]) }})
	}
	return t.timeTable("The path at chosen times", pathLegend, indices, filled(measures, indices))
}

func (t trajectory) full() []table {
	indices := t.inTimeOrder()
	tables := []table{t.timeTable("The true path", pathLegend, indices, filled(t.trueMeasures(17), indices))}
	for _, r := range t.answered {
		number := func(name string, show func(verify.PointError) string) measure {
			return measure{column{name: name}, func(k int) cell { return cell{text: show(r.Times[k])} }}
		}
		tables = append(tables, t.timeTable("Route "+r.Name,
			"Error is ‖â − a‖/‖a‖; rounding, if shown, is the same against the true path under the cut-off.", indices, filled([]measure{
				{column{name: "digits"}, func(k int) cell { return t.pointDigits(r.Times[k]) }},
				number("error", func(p verify.PointError) string { return rough(p.RelError) }),
				number("rounding", func(p verify.PointError) string { return rough(p.RoundingError) }),
				number("‖â‖", func(p verify.PointError) string { return computed(p.Norm) }),
				number("train error", func(p verify.PointError) string { return computed(p.TrainError) }),
				number("test error", func(p verify.PointError) string { return computed(p.TestError) }),
				{column{name: "its digits"}, func(k int) cell { return digitsCell(r.Times[k].TestDigits, t.TrustDigits) }},
			}, indices)))
	}
	return tables
}

// tidy has a row for each route and time, or for each time if no route answered.
func (t trajectory) tidy() records {
	tidy := records{names: []string{
		"route", "time", "true_norm", "true_norm_rad", "true_train_error", "true_train_error_rad", "true_test_error", "true_test_error_rad",
		"cut_error", "rel_error", "digits", "rounding_error", "norm", "train_error", "test_error", "test_digits", "overflow",
	}}
	add := func(name any, k int, own ...any) {
		p := t.Reference.Times[k]
		test := testErrorOf(p)
		row := []any{
			name, p.Time.String(), numeral(p.Norm.Mid), numeral(p.Norm.Rad), numeral(p.TrainError.Mid), numeral(p.TrainError.Rad),
			numeral(test.Mid), numeral(test.Rad), p.CutError,
		}
		tidy.rows = append(tidy.rows, append(append(row, own...), make([]any, len(tidy.names)-len(row)-len(own))...))
	}
	for _, r := range t.Routes {
		for k, p := range r.Times {
			add(r.Name, k, p.RelError, p.Digits, p.RoundingError, p.Norm, p.TrainError, p.TestError, p.TestDigits, p.Overflow)
		}
	}
	if tidy.rows == nil {
		for k := range t.Reference.Times {
			add(nil, k)
		}
	}
	return tidy
}
