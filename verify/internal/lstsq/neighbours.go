package lstsq

// The problems that a result may have been meant for. A guess only has to be plausible:
// the driver proves its problem, and drops it unless the result is sound there.

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/big"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// The kinds of neighbour that are treated apart.
const (
	kindStatistics = "statistics"
	kindOrder      = "order"
	kindIntercept  = "intercept"
	kindOmit       = "omit"
	kindRidge      = "ridge"
)

// neighbour is a changed model.
type neighbour struct {
	why   string
	flags []string
	edit  func(*Model)
}

// Guesses lists the neighbours of each kind that is not yet among the guesses that led
// here, and then the known loss that the result shows.
func (r *Reference) Guesses(ctx context.Context, _ *job, a *Attempt) iter.Seq[guess] {
	kinds := []struct {
		name string
		list func(context.Context, *Attempt) []neighbour
	}{
		{kindStatistics, r.otherStatistics}, {kindOrder, r.otherOrders}, {kindIntercept, r.otherIntercepts},
		{kindOmit, r.omissions}, {"norm", r.otherNorms}, {kindRidge, r.otherRidges},
		{"scaling", r.otherScalings}, {"weights", r.otherWeights},
	}
	return func(yield func(guess) bool) {
		if r.Modes == nil { // a quick proof, where the full one failed
			return
		}
		isCut := r.findCut(ctx, a) != nil
		// What rounding alone explains needs no other problem, which could only fit the rounding.
		if loss, found := r.roundingLoss(a); found && r.rank() == len(r.active) && !isCut {
			yield(guess{Loss: loss})
			return
		}
		for _, kind := range kinds {
			// A cut result is stable for almost any problem. Only a ridge may really look like one.
			if slices.Contains(r.guessed, kind.name) || isCut && kind.name != kindRidge {
				continue
			}
			for _, n := range kind.list(ctx, a) {
				g := guess{Loss: audit.Loss{Why: n.why}, Flags: n.flags, Problem: r.pose(ctx, kind.name, n.edit)}
				if loss, cut := r.droppedColumns(ctx, a); cut && kind.name == kindOmit {
					g.Loss = loss
				}
				if !yield(g) {
					return
				}
			}
		}
		if d := r.inSingle(ctx, a); d != nil {
			for _, kind := range kinds {
				d.guessed = append(d.guessed, kind.name)
			}
			if !yield(guess{Loss: roundedInput, Problem: d.problem()}) {
				return
			}
		}
		if loss, found := r.knownLoss(ctx, a); found {
			yield(guess{Loss: loss})
		}
	}
}

// pose returns a changed problem. One that only reads a result in another way keeps this proof.
func (r *Reference) pose(ctx context.Context, kind string, edit func(*Model)) *Problem {
	d := r.with(edit)
	d.guessed = append(slices.Clone(r.guessed), kind)
	if kind == kindOrder || kind == kindStatistics {
		known := *r
		known.design = d
		known.Statistics = known.statistics(ctx)
		d.known = &known
	}
	return d.problem()
}

func (r *Reference) otherStatistics(_ context.Context, a *Attempt) (list []neighbour) {
	m := a.Measurement
	if !m.coefStable || a.Stable() {
		return nil
	}
	variance := func(kind, why string) neighbour {
		return neighbour{why, []string{"--variance", kind}, func(m *Model) { m.Variance = kind }}
	}
	kind, about := Centered, "the mean"
	if r.RSquared == Centered || r.RSquared == "" && r.Intercept {
		kind, about = Uncentered, "0"
	}
	if _, given := m.Others[ArrayRSquared]; given {
		why := "its R² is a share of the squares about " + about
		list = append(list, neighbour{why, []string{"--rsquared", kind}, func(m *Model) { m.RSquared = kind }})
	}
	return append(list,
		variance(MaximumLikelihood, "its residual variance is divided by n"),
		variance(UnitVariance, "its standard errors take the residual variance to be 1"))
}

// otherOrders lists those that bring the result much nearer to the truth.
func (r *Reference) otherOrders(_ context.Context, a *Attempt) (list []neighbour) {
	const nearer = 0.5
	if a.Answer.byName || a.Measurement.coefStable && a.Has(r.settings.TrustDigits) == audit.Yes {
		return nil
	}
	for _, o := range []struct{ order, why string }{
		{InterceptLast, "it has the intercept last"},
		{Reversed, "it lists the coefficients backwards, as numpy.polyfit does"},
		{Transposed, "it has a row for each target"},
	} {
		edit := func(m *Model) { m.Order = o.order }
		other := *r
		other.design = r.with(edit)
		if o.order != r.Order && misses(other.measureCoef(a.Answer)) < nearer*misses(a.Measurement) {
			list = append(list, neighbour{o.why, []string{"--result-order", o.order}, edit})
		}
	}
	return list
}

// misses adds up the coefficients' relative errors, each up to 1.
func misses(m *Measurement) (sum float64) {
	for _, v := range m.Coef {
		sum += min(v.Error.High.Float64(), 1)
	}
	return sum
}

func (r *Reference) otherIntercepts(_ context.Context, a *Attempt) []neighbour {
	m := a.Measurement
	nonzero := m.coef.hasIntercept && slices.ContainsFunc(m.coef.RawRowView(0), func(x float64) bool { return x != 0 })
	switch {
	case m.coefStable || nonzero == r.Intercept && nonzero:
		return nil
	case !nonzero && !r.Intercept && !r.showsMeans(a):
		return nil
	case r.Intercept:
		return []neighbour{{"it has no intercept", []string{"--intercept=false"}, func(m *Model) { m.Intercept = false }}}
	}
	return []neighbour{{"it was fitted with an intercept", []string{"--intercept"}, func(m *Model) { m.Intercept = true }}}
}

// showsMeans reports whether the gradient points along the columns' means, as it does if an
// intercept was fitted and then left out of the result. A ridge hides that, so a fit that
// is far off counts too.
func (r *Reference) showsMeans(a *Attempt) bool {
	const parallel, material = 0.999, 1e-2
	m := a.Measurement
	if m.fits == nil {
		return false
	}
	f := m.fits[0]
	means, _ := r.totals.Means(audit.ErrorBits)
	along := make([]float64, len(f.norms))
	for i, norm := range f.norms {
		along[i] = times(means.At(0, i), precision.Pow2(0).Div(norm))
	}
	// Columns far from 0 are nearly parallel, and then so is any gradient that rounding leaves.
	beyondRounding := !f.within(noiseOf(a) * f.condition)
	return math.Abs(cosine(f.gradient, along)) > parallel && beyondRounding || f.moved() > material
}

// omissions takes the coefficients that are NaN or exactly 0 to have been left out.
func (r *Reference) omissions(_ context.Context, a *Attempt) []neighbour {
	omitted := r.predictorsWhere(a.Measurement.coef, func(x float64) bool { return x == 0 || math.IsNaN(x) })
	var added, flags []string
	for _, name := range omitted {
		if !slices.Contains(r.Omit, name) {
			added = append(added, name)
			flags = append(flags, "--omit", name)
		}
	}
	if added == nil {
		return nil
	}
	const mostNamed = 4
	why := "it leaves out " + strings.Join(added, ", ")
	if len(added) > mostNamed {
		why = fmt.Sprintf("it leaves out %d columns", len(added))
	}
	if r.rank() < len(r.active) {
		why += ", as a basic solution does where columns depend on others"
	}
	return []neighbour{{why, flags, func(m *Model) { m.Omit = slices.Concat(m.Omit, added) }}}
}

// otherNorms moves the intercept, where that changes the solution.
func (r *Reference) otherNorms(context.Context, *Attempt) []neighbour {
	if !r.Intercept || !r.HasRidge() && r.rank() == len(r.active) {
		return nil
	}
	norm, why := r.otherNorm(), "it counts the intercept in the norm"
	if norm == Outside {
		why = "it leaves the intercept out of the norm, as scikit-learn does"
	}
	return []neighbour{{why, []string{"--intercept-norm", norm}, func(m *Model) { m.InterceptNorm = norm }}}
}

// otherRidges finds ρ from Aᵀ(y − Aâ) = ρâ, with the intercept spared and with it penalised.
func (r *Reference) otherRidges(_ context.Context, a *Attempt) (list []neighbour) {
	if a.Measurement.fits == nil {
		return nil
	}
	norms := []string{Outside, Inside}
	if !r.Intercept {
		norms = []string{""}
	}
	for _, norm := range norms {
		ridge, found := r.findRidge(a, norm == Outside)
		if !found || ridge == trajectory.Nearest(r.Ridge) || ridge == 0 && norm == Inside {
			continue
		}
		n := neighbour{why: "it has the ridge " + audit.Spell(ridge), flags: []string{"--ridge", audit.Spell(ridge)}}
		perRow := ridge / float64(r.rows())
		switch short := audit.Snap(perRow, 1e-12); {
		case ridge == 0:
			n.why = "it has no ridge"
		case short == trajectory.Nearest(r.Ridge):
			n.why += fmt.Sprintf(", which is %g for each of the %d rows", short, r.rows())
		}
		moves := ridge > 0 && norm != r.InterceptNorm && (norm == Inside || r.InterceptNorm != "")
		if moves {
			n.flags = append(n.flags, "--intercept-norm", norm)
		}
		if moves && norm == Inside {
			n.why += ", on the intercept too"
		}
		n.edit = func(m *Model) {
			m.Ridge = new(big.Rat).SetFloat64(ridge)
			if moves {
				m.InterceptNorm = norm
			}
		}
		list = append(list, n)
	}
	return list
}

// findRidge reads ρ along two directions: along â, and along the error, which rounding
// hides less in an ill-conditioned problem. They must agree, and a ρ that is no short
// decimal must be pinned down by more coefficients than it takes to fit it.
func (r *Reference) findRidge(a *Attempt, sparesIntercept bool) (ridge float64, found bool) {
	const (
		// agreement is how far the readings may differ, and sure how far a reading must stand above rounding.
		agreement, sure = 0.05, 30
		// shortDigits makes a short decimal.
		shortDigits = 1e-3
	)
	f, epsilon := a.Measurement.fits[0], a.Format.Epsilon()
	column, _ := f.longest()
	unit := f.norms[column].Mul(f.norms[column]).Float64()
	posed := trajectory.Nearest(r.Ridge) / unit
	// In these units Aᵀ(y − Aâ) is pull, and it should be ρ·penalty.
	pull, penalty := slices.Clone(f.gradient), make([]float64, len(f.own))
	for i, own := range f.own {
		weight := f.norms[column].Div(f.norms[i]).Float64()
		if i >= r.spared() {
			pull[i] += posed * weight * weight * own
		}
		if i > 0 || !sparesIntercept {
			penalty[i] = weight * weight * own
		}
	}
	read := func(v []float64, moved float64) (value, noise float64) {
		along := floats.Dot(v, penalty)
		return floats.Dot(v, pull) / along, epsilon * (moved*f.terms + floats.Norm(v, 1)*f.residual) / math.Abs(along)
	}
	ridge, noise := read(penalty, floats.Norm(penalty, 1))
	other, otherNoise := read(f.errors, f.moved())
	if otherNoise < noise {
		ridge, other = other, ridge
		noise, otherNoise = otherNoise, noise
	}
	if posed > 0 && math.Abs(ridge) <= max(agreement*agreement*posed, sure*noise) {
		return 0, true
	}
	apart := math.Abs(ridge - other)
	if !(ridge > sure*noise && apart <= agreement*ridge+sure*otherNoise) {
		return 0, false
	}
	// What the ridge leaves of the gradient shows an iteration that stopped early.
	floats.AddScaled(pull, -ridge, penalty)
	left := max(floats.Norm(pull, 2)-sure*epsilon*f.terms, 0) / floats.Norm(penalty, 2)
	if left > agreement*ridge {
		return 0, false
	}
	tolerance := max(4*noise, 2*left) / ridge
	ridge = audit.Snap(ridge*unit, tolerance)
	isShort := audit.Snap(ridge, shortDigits/sure) == ridge && audit.Snap(ridge, shortDigits) == ridge
	return ridge, !math.IsInf(ridge, 0) && (isShort && tolerance < agreement || len(f.own) > 2 && tolerance < shortDigits)
}

// otherScalings standardises if the result has the intercept ȳ, as that gives, or else if
// its coefficients are about the true ones times their columns' deviations.
func (r *Reference) otherScalings(ctx context.Context, a *Attempt) (list []neighbour) {
	const near = 1e-2
	m := a.Measurement
	if m.fits == nil || m.coefStable && r.rank() == len(r.active) {
		return nil
	}
	_, means := r.totals.Means(audit.ErrorBits)
	hasIntercept := r.Intercept && m.coef.hasIntercept
	if hasIntercept && r.Weights.Dense == nil {
		off := m.Coef[0].Value.Sub(means.At(0, 0), audit.ErrorBits).MinAbs()
		spread := r.totals.Squares(ctx, 0, false, audit.ErrorBits).Div(r.totals.Weight(audit.ErrorBits), audit.ErrorBits)
		if spread.MaxAbs().Sqrt().Mul(precision.BoundOf(near)).Less(off) {
			return nil
		}
	} else if misses(m) < near*float64(len(m.Coef))/float64(r.rows()) {
		return nil
	}
	for _, ddof := range []int{0, 1} {
		n := neighbour{"it is for standardised columns", []string{"--standardize"}, func(m *Model) { m.Standardize, m.Ddof = true, ddof }}
		if ddof != r.Ddof {
			n.why += fmt.Sprintf(", with deviations over n − %d", ddof)
			n.flags = append(n.flags, "--ddof", fmt.Sprint(ddof))
		}
		if ddof < r.rows() && (!r.Standardize || ddof != r.Ddof) {
			list = append(list, n)
		}
	}
	return list
}

func (r *Reference) otherWeights(_ context.Context, a *Attempt) (list []neighbour) {
	if r.Weights.Dense == nil || a.Measurement.fits == nil || a.Measurement.coefStable {
		return nil
	}
	for _, w := range []struct {
		power float64
		why   string
	}{
		{1, "its weights multiply the squared residuals"},
		{2, "its weights multiply the residuals before they are squared, as in numpy.polyfit"},
		{0.5, "it has the roots of the weights"},
		{0, "it does not use the weights"},
		{-1, "it takes the weights for variances"},
		{-2, "it takes the weights for standard deviations"},
	} {
		model := r.Model
		model.WeightPower = w.power
		if w.power != r.WeightPower && model.checkWeights() == nil {
			flags := []string{"--weight-power=" + audit.Spell(w.power)}
			list = append(list, neighbour{w.why, flags, func(m *Model) { m.WeightPower = w.power }})
		}
	}
	return list
}
