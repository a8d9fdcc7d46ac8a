package flow

// The other motions that a result may have followed.

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Guesses lists the motions that fit a result, and then the known losses that it shows.
func (r *Reference) Guesses(ctx context.Context, _ *job, a *Attempt) iter.Seq[guess] {
	return func(yield func(guess) bool) {
		s, moments := r.newShape(), a.Measurement.moments
		if moments == nil {
			return
		}
		f := newFitter(s, r.motion(), moments, a.Format.Epsilon()*a.StableLimit)
		for m := range f.motions(r.Modes.Rows, r.Modes.Cols) {
			if ctx.Err() != nil || !yield(r.neighbour(m)) {
				return
			}
		}
		if loss, found := r.knownLoss(ctx, s, a); found {
			yield(guess{Loss: loss})
		}
	}
}

// neighbour poses another motion.
func (r *Reference) neighbour(m motion) (g guess) {
	posed, model := r.motion(), r.Model
	model.Test, model.Times = nil, r.Times
	var clauses []string
	say := func(clause string, flags ...string) {
		clauses = append(clauses, clause)
		g.Flags = append(g.Flags, flags...)
	}
	exactly := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	model.Steps = m.steps
	switch {
	case m.steps && !posed.steps:
		model.Rate = exactly(m.rate)
		say(fmt.Sprintf("it is gradient descent at the rate %.6g", m.rate), "--descent", "--rate", audit.Spell(m.rate))
	case m.steps && (m.rate != posed.rate || m.ridge != posed.ridge && r.Rate == nil):
		model.Rate = exactly(m.rate)
		say(fmt.Sprintf("its rate is %.6g", m.rate), "--rate", audit.Spell(m.rate))
	case !m.steps && posed.steps:
		model.Rate = nil
		say("it is the flow, not descent", "--descent=false")
	}
	if m.scale != posed.scale {
		model.TimeScale = exactly(m.scale)
		clause := r.clockInWords(m.scale)
		if m.steps {
			clause = fmt.Sprintf("it takes %g steps in a unit of time", m.scale)
		}
		say(clause, "--time-scale", audit.Spell(m.scale))
	}
	if m.ridge != posed.ridge {
		model.Ridge = exactly(m.ridge)
		say("its ridge is "+audit.Spell(m.ridge), "--ridge", audit.Spell(m.ridge))
	}
	for k, clause := range clauses {
		if k > 0 {
			clause = ", and " + clause
		}
		g.Why += clause
	}
	g.Problem = (&path{model, r.shared, &audit.Lazy[[]float64]{}}).problem()
	return g
}

// usualScale is how much faster the flow of a usual loss runs than ours, ‖Φa − y‖²/(2mn).
type usualScale struct {
	factor float64
	loss   string
}

func usualScales(rows, cols int) []usualScale {
	n, m := float64(rows), float64(cols)
	return []usualScale{
		{m, "‖Φa − y‖²/(2n)"}, {2 * m, "the mean squared error"}, {m * n, "‖Φa − y‖²/2"}, {2 * m * n, "‖Φa − y‖²"},
		{n, "‖Φa − y‖²/(2m)"}, {2 * n, "‖Φa − y‖²/m"}, {2, "‖Φa − y‖²/(mn)"},
	}
}

func (r *Reference) clockInWords(factor float64) string {
	text := fmt.Sprintf("its clock runs %.6g times as fast", factor)
	for _, usual := range usualScales(r.Modes.Rows, r.Modes.Cols) {
		if usual.factor == factor {
			return text + ", as it does for the loss " + usual.loss
		}
	}
	return text
}

// fitter searches for the motion that gives a result, on a sample of its times and modes.
type fitter struct {
	*shape
	posed motion
	times []float64
	// components lists the sample of modes, and outputs has the result's Φâ along them at each time.
	components []int
	outputs    [][]float64
	// noise is the misfit that rounding alone may leave.
	noise float64
}

func newFitter(s *shape, posed motion, moments []moment, noise float64) *fitter {
	const mostTimes, mostModes = 6, 16
	f := &fitter{shape: s, posed: posed, components: spreadOver(len(s.sigmas), mostModes), noise: noise}
	moments = slices.DeleteFunc(slices.Clone(moments), func(at moment) bool { return at.time == 0 })
	for _, k := range spreadOver(len(moments), mostTimes) {
		at := moments[k]
		var outputs []float64
		for _, i := range f.components {
			outputs = append(outputs, (s.component(posed, i, at.time)+at.errors[i])*s.sigma(i))
		}
		f.times = append(f.times, at.time)
		f.outputs = append(f.outputs, outputs)
	}
	return f
}

// spreadOver picks up to most of the indices below count, the first and the last among them.
func spreadOver(count, most int) []int {
	picked := make([]int, min(count, most))
	for k := 1; k < len(picked); k++ {
		picked[k] = k * (count - 1) / (len(picked) - 1)
	}
	return picked
}

// misfit is the mean, over the times, of the result's relative distance from a motion's outputs.
func (f *fitter) misfit(m motion) (mean float64) {
	model := make([]float64, len(f.components))
	for k, t := range f.times {
		for c, i := range f.components {
			model[c] = f.component(m, i, t) * f.sigma(i)
		}
		mean += floats.Distance(model, f.outputs[k], 2) / floats.Norm(f.outputs[k], 2) / float64(len(f.times))
	}
	return mean
}

// knob is one parameter of a motion.
type knob struct {
	low, high float64
	set       func(m *motion, x float64)
	// usual values are tried first, and then short decimals times each of the units.
	usual, units []float64
}

// motions lists those that fit far better than the one that was posed, the simplest first.
func (f *fitter) motions(rows, cols int) iter.Seq[motion] {
	const reach, clearly = 1e12, 1e-3
	var factors []float64
	for _, usual := range usualScales(rows, cols) {
		factors = append(factors, usual.factor)
	}
	units := append([]float64{1}, factors...)
	fastest := f.entries / f.lambda // the rate at which the first mode is done in one step
	scale := knob{1 / reach, reach, func(m *motion, x float64) { m.scale = x }, append(factors, 1), units}
	rate := knob{fastest / reach, 2 * fastest, func(m *motion, x float64) { m.rate = x }, nil, units}
	ridge := knob{f.lambda / reach / reach, f.lambda * reach, func(m *motion, x float64) { m.ridge = x },
		[]float64{0}, []float64{1, float64(rows), f.entries}}
	// In Euler's method the steps get shorter as there are more of them.
	steps := knob{1 / reach, reach, func(m *motion, x float64) { m.scale, m.rate = x, m.rate*m.scale/x }, nil, []float64{1}}
	eulerRate := knob{1 / reach, reach, func(m *motion, x float64) { m.rate = x / m.scale }, append(factors, 1), units}

	flow, descent := f.posed, f.posed
	flow.steps, flow.rate = false, 1
	descent.steps = true
	type search struct {
		from  motion
		knobs []knob
	}
	searches := []search{{flow, []knob{scale}}, {f.posed, []knob{ridge}}, {flow, []knob{ridge, scale}}}
	if whole := !slices.ContainsFunc(f.times, func(t float64) bool { return t != math.Round(t) }); whole || f.posed.steps {
		searches = slices.Insert(searches, 1, search{descent, []knob{rate}})
		searches = append(searches, search{descent, []knob{ridge, rate}})
	}
	searches = append(searches, search{descent, []knob{steps, eulerRate}})
	return func(yield func(motion) bool) {
		before := f.misfit(f.posed)
		if !(before > f.noise) || len(f.times) == 0 {
			return
		}
		for _, s := range searches {
			m := f.tune(s.from, s.knobs, true)
			usable := machine.AllFinite([]float64{m.rate, m.scale, m.ridge}) && m.rate > 0 && m.scale > 0
			if usable && m != f.posed && f.misfit(m) <= max(clearly*before, f.noise) && !yield(m) {
				return
			}
		}
	}
}

// tune sets the knobs to fit best, the first outermost. If snap, each gets the simplest
// value that fits about as well.
func (f *fitter) tune(m motion, knobs []knob, snap bool) motion {
	if len(knobs) == 0 {
		return m
	}
	k := knobs[0]
	at := func(x float64, snap bool) motion {
		changed := m
		k.set(&changed, x)
		return f.tune(changed, knobs[1:], snap)
	}
	best := audit.Minimize(k.low, k.high, func(x float64) float64 { return f.misfit(at(x, false)) })
	if !snap {
		return at(best, false)
	}
	enough := 4*f.misfit(at(best, false)) + f.noise
	candidates := slices.Clone(k.usual)
	for tolerance := 1e-2; tolerance > 1e-15; tolerance /= 100 {
		for _, unit := range k.units {
			candidates = append(candidates, audit.Snap(audit.Snap(best/unit, tolerance)*unit, machine.Float64.Epsilon()))
		}
	}
	for _, x := range candidates {
		if f.misfit(at(x, false)) <= enough {
			return at(x, true)
		}
	}
	return at(best, true)
}
