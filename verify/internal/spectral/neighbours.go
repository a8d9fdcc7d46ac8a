package spectral

// The neighbouring problems. Each other matrix gets its values estimated once; then every
// unit and choice of values is tried on them, and the few that fit are handed to the driver.

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// neighbour is another question, and how it differs from the one that was posed.
type neighbour struct {
	Question
	differences audit.Differences
	// otherMatrix says that it needs a proof of its own.
	otherMatrix bool
	// misfit is how far the result's values are from its own, over the largest of its own,
	// and ownMisfit over the largest of the result's.
	misfit, ownMisfit float64
}

func (n neighbour) differs(why string, flags ...string) neighbour {
	n.differences = n.differences.And(why, flags...)
	return n
}

// neighbours lists those whose values fit to rounding, the simplest first, and last the one
// that fits best otherwise: the result may have lost digits there too.
func (in *inquiry) neighbours() iter.Seq[guess] {
	const mostPerMatrix, clearlyBetter, roughly = 3, 10, 0.3
	return func(yield func(guess) bool) {
		posed := in.withWhitening(neighbour{Question: in.Question})
		if posed.differences.Ways > 0 && !yield(in.guessOf(posed)) {
			return
		}
		asPosed := in.fit(posed, in.trueValues()).misfit
		if slices.Max(in.misses) <= usualError*in.epsilon {
			return
		}
		best := neighbour{misfit: asPosed / clearlyBetter}
		nearest := asPosed
		for base, values := range in.matrices(posed) {
			offered := 0
			for _, n := range in.readings(base, values) {
				nearest = min(nearest, n.misfit)
				fits := n.misfit <= min(2*in.stable, asPosed/2) && n.differences.Ways > posed.differences.Ways
				if fits && offered < mostPerMatrix {
					offered++
					if !yield(in.guessOf(n)) {
						return
					}
				} else if !fits && n.differences.Ways > posed.differences.Ways && n.misfit < best.misfit/2 && n.ownMisfit < roughly {
					best = n
				}
			}
		}
		if g, found := in.scaledData(posed, nearest); found && !yield(g) {
			return
		}
		last := in.roundedInputs(asPosed)
		if in.Data.Sparse != nil {
			last = in.otherEnds(posed)
		}
		for g := range last {
			if !yield(g) {
				return
			}
		}
		if best.differences.Ways > 0 {
			yield(in.guessOf(best))
		}
	}
}

func (in *inquiry) guessOf(n neighbour) guess {
	n.purpose = asNeighbour
	p := n.Problem()
	if !n.otherMatrix && !in.Quick() { // a quick proof is only of the values that were posed
		p.Prove = func(context.Context, *Job) (audit.Reference[*Answer, *Measurement], error) {
			return NewReference(n.Question, in.Truth, in.settings), nil
		}
	}
	return guess{Loss: audit.Loss{Why: n.differences.Why}, Flags: n.differences.Flags, Problem: p}
}

// withWhitening notices scores that all have the length √(n − 1), or that do not.
func (in *inquiry) withWhitening(n neighbour) neighbour {
	const about = 0.01
	scores := in.m.answer.Scores
	if in.Audit != PCA || scores.Dense == nil {
		return n
	}
	length := mat.Norm(scores.ColView(0), 2)
	whitened := math.Abs(length/math.Sqrt(float64(in.samples()-1))-1) < about
	plain := math.Abs(length/in.m.Components[0].Value.Float64()-1) < about
	switch {
	case whitened && !in.Whitened && (!plain || in.extrasStandOut()):
		n.Whitened = true
		return n.differs("its scores are whitened, to unit variance", "--whiten")
	case plain && in.Whitened && (!whitened || in.extrasStandOut()):
		n.Whitened = false
		return n.differs("its scores are not whitened", "--whiten=false")
	}
	return n
}

// trueValues returns the midpoints of the posed values. A quick proof leaves most of them
// wide, and they are then estimated.
func (in *inquiry) trueValues() []float64 {
	if in.estimates == nil {
		in.estimates = in.estimateTruth()
	}
	return in.estimates
}

func (in *inquiry) estimateTruth() []float64 {
	if in.Quick() && in.isPartial() && in.Data.Sparse == nil {
		if values := in.estimateValues(in.ctx); values != nil {
			return values
		}
	}
	values := make([]float64, len(in.Values))
	for j, v := range in.Values {
		values[j] = v.Float64()
	}
	return values
}

// estimateValues finds the values in float64. It is nil if that fails.
func (q Question) estimateValues(ctx context.Context) []float64 {
	if q.Data.Sums != nil {
		return q.summedValues(ctx)
	}
	values, _ := parallel.Start(ctx, func() ([]float64, error) {
		x := q.Entries().Dense
		if q.Audit == KernelPCA {
			x = q.formKernel(ctx, machine.Float64, x, false)
		} else {
			x = q.prepare(machine.Float64, x)
		}
		return valuesOf(x, q.Symmetric()), nil
	})()
	return values
}

func valuesOf(x *mat.Dense, symmetric bool) []float64 {
	var svd mat.SVD
	var eigen mat.EigenSym
	switch {
	case !machine.Finite(x):
	case !symmetric && svd.Factorize(x, mat.SVDNone):
		return svd.Values(nil)
	case symmetric && eigen.Factorize(mat.NewSymDense(x.RawMatrix().Rows, mat.DenseCopyOf(x).RawMatrix().Data), false):
		values := eigen.Values(nil)
		slices.Reverse(values)
		return values
	}
	return nil
}

// matrices lists the posed matrix and then those that the result may be of, with their values.
func (in *inquiry) matrices(posed neighbour) iter.Seq2[neighbour, []float64] {
	others := in.otherPreparations
	switch in.Audit {
	case Eig:
		others = in.otherTriangle
	case KernelPCA:
		others = in.otherKernels
	}
	return func(yield func(neighbour, []float64) bool) {
		if !yield(posed, in.trueValues()) || in.Data.Sparse != nil || in.General() {
			return
		}
		for n := range others(posed) {
			n.otherMatrix = true
			if values := n.estimateValues(in.ctx); in.ctx.Err() != nil || values != nil && !yield(n, values) {
				return
			}
		}
	}
}

func (in *inquiry) otherTriangle(n neighbour) iter.Seq[neighbour] {
	if where, _ := in.Data.Asymmetry(); where == "" {
		return slices.Values([]neighbour{})
	}
	n.Triangle = Upper
	if in.Triangle == Upper {
		n.Triangle = Lower
	}
	return slices.Values([]neighbour{n.differs("it is of the matrix's "+n.Triangle+" triangle", "--uplo", n.Triangle)})
}

func (in *inquiry) otherPreparations(posed neighbour) iter.Seq[neighbour] {
	return func(yield func(neighbour) bool) {
		if in.samples() < 2 {
			return
		}
		list := []Preparation{
			{Center: true, Standardize: true}, {Center: true}, {}, {Center: true, Standardize: true, Ddof: 1},
			{Standardize: true},
		}
		for k := range list {
			list[k].Unscaled = in.Unscaled
		}
		if nearly := in.nearlyConstant(); nearly != nil && in.Unscaled == nil {
			list = append(list, Preparation{Center: true, Standardize: true, Unscaled: nearly})
		}
		for _, p := range list {
			why, flags := in.prepared(p)
			n := posed
			n.Preparation = p
			if flags != nil && !yield(n.differs(why, flags...)) {
				return
			}
		}
	}
}

// prepared says how a preparation differs from the posed one. It has no flags if it does not.
func (q Question) prepared(p Preparation) (why string, flags []string) {
	if p.Center != q.Center || p.Standardize != q.Standardize {
		switch {
		case p.Center && p.Standardize && q.Audit == PCA:
			why, flags = "the columns were standardised", []string{"--standardize"}
		case p.Center && p.Standardize:
			why, flags = "the columns were centred and standardised", []string{"--prepare", "standardize"}
		case p.Center && q.Center:
			why, flags = "the columns were not standardised", []string{"--prepare", "center"}
		case p.Center:
			why, flags = "the columns were centred", []string{"--prepare", "center"}
		case p.Standardize:
			why, flags = "the columns were scaled but not centred", []string{"--prepare", "scale"}
		default:
			why, flags = "the columns were not centred, as in TruncatedSVD", []string{"--prepare", "none"}
		}
	}
	if p.Standardize && p.Ddof != q.Ddof {
		over := []string{" over n, as in scikit-learn", " over n − 1, as in R and MATLAB"}[p.Ddof]
		why = cmp.Or(why, "the columns were standardised") + over
		flags = append(flags, "--ddof", fmt.Sprint(p.Ddof))
	}
	if p.Standardize && !slices.Equal(p.Unscaled, q.Unscaled) {
		why = cmp.Or(why, "the columns were standardised") + ", but for " + named("column", p.Unscaled) +
			", which StandardScaler takes for constant"
		flags = append(flags, "--unscaled", strings.Join(numbers(p.Unscaled), ","))
	}
	return why, flags
}

// numbers spells places as from 1.
func numbers(places []int) []string {
	var list []string
	for _, place := range places {
		list = append(list, strconv.Itoa(place+1))
	}
	return list
}

// nearlyConstant lists the columns that vary, but no more than scikit-learn's StandardScaler
// puts down to the rounding of their mean.
func (q Question) nearlyConstant() []int {
	if q.Data.Sums != nil {
		return q.summedNearlyConstant()
	}
	x := q.Data.Dense
	rows, cols := x.Dims()
	var list []int
	for j := range cols {
		column := mat.Col(nil, j, x)
		mean, deviation := stat.PopMeanStdDev(column, nil)
		if floats.Min(column) < floats.Max(column) && deviation <= float64(rows)*machine.Float64.Epsilon()*math.Abs(mean) {
			list = append(list, j)
		}
	}
	return list
}

// readings lists the ways to read the result as one for a matrix with the given values,
// the simplest first. Any subset would fit by chance too often unless all else is as posed.
func (in *inquiry) readings(base neighbour, values []float64) []neighbour {
	var list []neighbour
	for _, unit := range Units(in.Symmetric()) {
		n := base
		if in.checkUnit(unit) != nil {
			continue
		}
		if unit != in.m.Unit {
			n.Unit = unit
			n = n.differs("its values are "+in.rule(unit).words, "--values-as", string(unit))
		}
		list = append(list, in.fit(n, values))
		for _, which := range in.otherPlaces(values, !base.otherMatrix && unit == in.m.Unit) {
			chosen := n
			chosen.Which = which
			list = append(list, in.fit(chosen.differs(in.describePlaces(which), "--which", string(which)), values))
		}
	}
	slices.SortStableFunc(list, func(a, b neighbour) int { return cmp.Compare(a.differences.Ways, b.differences.Ways) })
	return list
}

// otherPlaces lists the rules, and perhaps the subset that fits best.
func (in *inquiry) otherPlaces(values []float64, anySubset bool) []Which {
	if !in.isPartial() || in.Data.Sparse != nil {
		return nil
	}
	list := []Which{Largest, Smallest}
	if values[len(values)-1] < 0 && !in.semidefinite() {
		list = whichRules
	}
	if anySubset {
		var found []float64
		for _, c := range in.m.Components {
			found = append(found, c.Value.Float64())
		}
		list = append(slices.Clone(list), listOf(nearestPlaces(found, values)))
	}
	return slices.DeleteFunc(slices.Clone(list), func(w Which) bool { return w == cmp.Or(in.Which, Largest) })
}

// otherEnds poses the other ends of a sparse matrix's spectrum, and its other centring, of
// which nothing is known beforehand.
func (in *inquiry) otherEnds(posed neighbour) iter.Seq[guess] {
	return func(yield func(guess) bool) {
		for _, which := range []Which{Largest, Magnitude, Smallest} {
			n := posed
			n.Which = which
			differs := which != cmp.Or(in.Which, Largest) && (which != Magnitude || !in.semidefinite())
			if differs && !yield(in.guessOf(n.differs(in.describePlaces(which), "--which", string(which)))) {
				return
			}
		}
		if !in.Symmetric() { // centring is the one preparation that keeps the data sparse
			n := posed
			n.Center = !in.Center
			why, flags := in.prepared(n.Preparation)
			yield(in.guessOf(n.differs(why, flags...)))
		}
	}
}

func (in *inquiry) describePlaces(w Which) string {
	count := fmt.Sprint(len(in.m.Components), " ")
	if count == "1 " {
		count = ""
	}
	switch w {
	case Largest, Smallest:
		return "it has the " + count + string(w) + " of the values"
	case Magnitude:
		return "it has the " + count + "largest in magnitude, as eigsh gives by default"
	case SmallestMagnitude:
		return "it has the " + count + "smallest in magnitude"
	}
	places, _ := w.list(len(in.Values))
	return "it has " + named("value", places) + ", counted from the largest"
}

// nearestPlaces matches falling values to some of a longer falling list, in order, so that
// the distances add up to the least.
func nearestPlaces(found, values []float64) []int {
	// cost[j][s] is the least for found[:j+1], if s of the values before its match are skipped.
	slack := len(values) - len(found)
	cost := make([][]float64, len(found))
	for j, x := range found {
		cost[j] = make([]float64, slack+1)
		before := math.Inf(1)
		for s := range cost[j] {
			if j == 0 {
				before = 0
			} else {
				before = min(before, cost[j-1][s])
			}
			cost[j][s] = before + math.Abs(x-values[j+s])
		}
	}
	places := make([]int, len(found))
	for j := len(found) - 1; j >= 0; j-- {
		slack = floats.MinIdx(cost[j][:slack+1])
		places[j] = j + slack
	}
	return places
}

// fit sets the misfit of a neighbour whose matrix has the given values.
func (in *inquiry) fit(n neighbour, values []float64) neighbour {
	n.misfit = math.Inf(1)
	if !machine.AllFinite(values) {
		return n
	}
	balls := make([]precision.Ball, len(values))
	var total precision.Ball
	for j, v := range values {
		balls[j] = precision.FromFloat64(v)
		total = total.Add(balls[j].Square(audit.ErrorBits), audit.ErrorBits)
	}
	unit := in.conversionTo(n.unitOf(in.m.answer), audit.ErrorBits, func() precision.Ball { return total })
	found := in.m.answer.Values[0].balls(audit.ErrorBits)
	for j, given := range found {
		found[j] = unit.value(given)
	}
	var worst, largest float64
	for j, place := range n.Which.places(balls, found, in.epsilon) {
		worst = max(worst, math.Abs(found[j].Float64()-values[place]))
		largest = max(largest, math.Abs(found[j].Float64()))
	}
	n.ownMisfit = worst / largest
	if misfit := worst / max(values[0], -values[len(values)-1]); !math.IsNaN(misfit) {
		n.misfit = misfit
	}
	return n
}

// answersOtherPlaces reports whether the result's values are far nearer to other true ones
// than to those that were posed. Its loss is then for that neighbour to explain.
func (in *inquiry) answersOtherPlaces() bool {
	const forRule, forSubset = 20, 1000
	if in.purpose != asPosed {
		return false
	}
	posed, values := neighbour{Question: in.Question}, in.trueValues()
	asPosed := in.fit(posed, values).misfit
	return slices.ContainsFunc(in.otherPlaces(values, true), func(w Which) bool {
		posed.Which = w
		misfit := in.fit(posed, values).misfit
		return misfit < asPosed/forSubset || w.isRule() && misfit < asPosed/forRule
	})
}

// roundedInputs guesses that the input was rounded to a coarser format on its way to the solver.
func (in *inquiry) roundedInputs(asPosed float64) iter.Seq[guess] {
	const clearlyBetter = 10
	return func(yield func(guess) bool) {
		for _, f := range []machine.Format{machine.Float32, machine.TF32, machine.Float16, machine.BFloat16} {
			if f.Epsilon() <= in.epsilon || in.General() || in.Data.Sums != nil || !in.roundsInput(f) {
				continue
			}
			rounded := f.Round(in.Data.Dense)
			if !machine.Finite(rounded) {
				continue
			}
			q, err := in.on(input.Matrix{Dense: rounded})
			if err != nil {
				continue
			}
			n := neighbour{Question: q, otherMatrix: true}
			if values := q.estimateValues(in.ctx); values == nil || !(in.fit(n, values).misfit < asPosed/clearlyBetter) {
				continue
			}
			g := in.guessOf(n)
			g.Loss = audit.Loss{Cause: audit.Precision, Why: "it is the answer for the input rounded to " + string(f)}
			if !yield(g) {
				return
			}
		}
	}
}
