package spectral

// Guessing the kernel that a result was computed with.

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/big"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/truth"
)

const (
	// kernelFits is the misfit below which a kernel's values are worth estimating.
	kernelFits = 1e-3
	// usualDegree is that of poly unless another is given.
	usualDegree = 3
	// A search takes about 130 kernel matrices. Up to mostPointsToRoam points it is repeated
	// for other kernels and units. Without vectors each matrix must be factored, which is
	// done up to mostPointsToFactor.
	mostPointsToRoam, mostPointsToFactor = 150, 400
)

// otherKernels lists the kernels that fit: the posed one with or without centring, then the
// libraries' defaults, and last those whose γ is found by a search.
func (in *inquiry) otherKernels(posed neighbour) iter.Seq[neighbour] {
	return func(yield func(neighbour) bool) {
		if !yield(in.withKernel(posed, in.Kernel, !in.Center)) || in.Kernel.Name == kernel.Precomputed {
			return
		}
		if in.vectors[truth.Right] == nil && in.samples() > mostPointsToFactor {
			return
		}
		units, shapes := Units(true), in.kernelShapes()
		offer := func(k kernel.Kernel, units ...Unit) bool {
			misfit, center := in.kernelMisfit(k, units)
			n := in.withKernel(posed, k, center)
			return in.ctx.Err() == nil && (!(misfit < kernelFits) || n.differences.Ways == posed.differences.Ways || yield(n))
		}
		for _, k := range shapes {
			for _, gamma := range in.usualGammas(k) {
				k.Gamma = gamma
				if !offer(k, units...) {
					return
				}
			}
		}
		if in.samples() > mostPointsToRoam {
			shapes = shapes[:1]
		}
		for rank, k := range shapes {
			tried := []Unit{in.m.Unit}
			if rank == 0 && in.m.Unit == Plain {
				tried = append(tried, OverN)
			}
			for _, unit := range tried {
				if k.HasGamma() && (k.Name == in.Kernel.Name || k.Name == kernel.RBF) {
					if k.Gamma = in.searchGamma(k, unit); k.Gamma != nil && !offer(k, unit) {
						return
					}
				}
			}
		}
	}
}

// kernelShapes lists the posed kernel, and then the usual ones, each without regard to γ.
func (in *inquiry) kernelShapes() []kernel.Kernel {
	zero, one := new(big.Rat), big.NewRat(1, 1)
	shapes := []kernel.Kernel{in.Kernel}
	add := func(k kernel.Kernel) {
		same := func(old kernel.Kernel) bool {
			return old.Name == k.Name && old.Degree == k.Degree && (!k.HasCoef0() || old.Coef0.Cmp(k.Coef0) == 0)
		}
		if !slices.ContainsFunc(shapes, same) {
			shapes = append(shapes, k)
		}
	}
	for _, name := range []string{kernel.Linear, kernel.RBF, kernel.Cosine, kernel.Laplacian} {
		add(kernel.Kernel{Name: name})
	}
	for _, coef0 := range []*big.Rat{cmp.Or(in.Kernel.Coef0, one), one, zero} {
		add(kernel.Kernel{Name: kernel.Sigmoid, Coef0: coef0})
		for _, degree := range []int{cmp.Or(in.Kernel.Degree, usualDegree), usualDegree, 2, 4} {
			add(kernel.Kernel{Name: kernel.Poly, Coef0: coef0, Degree: degree})
		}
	}
	return shapes
}

// usualGammas lists the posed γ, scikit-learn's two rules, and 1.
func (in *inquiry) usualGammas(k kernel.Kernel) []*big.Rat {
	if !k.HasGamma() {
		return []*big.Rat{nil}
	}
	var list []*big.Rat
	for _, gamma := range []*big.Rat{in.Kernel.Gamma, in.autoGamma(), kernel.ScaledGamma(in.Data.Dense), big.NewRat(1, 1)} {
		isNew := gamma != nil && !slices.ContainsFunc(list, func(old *big.Rat) bool { return old.Cmp(gamma) == 0 })
		if isNew && gamma.Sign() > 0 {
			list = append(list, gamma)
		}
	}
	return list
}

func (q Question) autoGamma() *big.Rat {
	_, features := q.Data.Dims()
	if q.Data.UseExact {
		return big.NewRat(1, int64(features))
	}
	return new(big.Rat).SetFloat64(1 / float64(features))
}

// typed returns the number that a flag with the shortest text of x stands for.
func (q Question) typed(x float64) *big.Rat {
	if exact, ok := new(big.Rat).SetString(audit.Spell(x)); ok && q.Data.UseExact {
		return exact
	}
	return new(big.Rat).SetFloat64(x)
}

// withKernel returns the neighbour that has another kernel, or another centring.
func (in *inquiry) withKernel(n neighbour, k kernel.Kernel, center bool) neighbour {
	posed := in.Kernel
	n.Kernel, n.Center = k, center
	if k.Name != posed.Name {
		n = n.differs("its kernel is "+k.Name, "--kernel", k.Name)
	}
	if k.HasGamma() && k.Gamma.Cmp(cmp.Or(posed.Gamma, in.autoGamma())) != 0 {
		gamma, _ := k.Gamma.Float64()
		switch {
		case k.Gamma.Cmp(in.autoGamma()) == 0:
			n = n.differs("γ is 1/features, scikit-learn's default", "--gamma", "auto")
		case k.Gamma.Cmp(kernel.ScaledGamma(in.Data.Dense)) == 0:
			n = n.differs(`γ is scikit-learn's "scale"`, "--gamma", "scale")
		default:
			n = n.differs(fmt.Sprintf("γ is %.6g", gamma), "--gamma", audit.Spell(gamma))
		}
	}
	if k.HasCoef0() && k.Coef0.Cmp(cmp.Or(posed.Coef0, big.NewRat(DefaultCoef0, 1))) != 0 {
		n = n.differs("c₀ is "+k.Coef0.RatString(), "--coef0", k.Coef0.RatString())
	}
	if k.Name == kernel.Poly && k.Degree != cmp.Or(posed.Degree, usualDegree) {
		n = n.differs(fmt.Sprint("the degree is ", k.Degree), "--degree", strconv.Itoa(k.Degree))
	}
	switch {
	case center && !in.Center:
		n = n.differs("the kernel matrix was centred", "--no-center=false")
	case !center && in.Center:
		n = n.differs("the kernel matrix was not centred", "--no-center")
	}
	return n
}

// kernelMisfit is how far the result's leading pairs are from being those of a kernel, over
// the largest value: in the best of the units, and centred or not as fits better.
func (in *inquiry) kernelMisfit(k kernel.Kernel, units []Unit) (misfit float64, center bool) {
	const mostPairs = 4
	count := min(len(in.m.Components), mostPairs)
	uncentered := k.Floats(in.ctx, in.Data.Dense, nil, kernel.Arithmetic{})
	misfit = math.Inf(1)
	for _, centered := range []bool{in.Center, !in.Center} {
		matrix := uncentered
		if centered {
			matrix = machine.Float64.CenterKernel(matrix)
		}
		distance := in.pairDistance(matrix, count)
		for _, unit := range units {
			convert := in.conversionTo(unit, audit.ErrorBits, nil)
			values := make([]float64, count)
			for j := range values {
				values[j] = convert.value(in.m.answer.Values[0].Entry(j, 0, audit.ErrorBits)).Float64()
			}
			// Only a clearly better fit overrules the centring that was posed.
			if d := distance(values) / floats.Norm(values, math.Inf(1)); d < misfit/2 {
				misfit, center = d, centered
			}
		}
	}
	return misfit, center
}

// pairDistance returns a function that measures leading values against a matrix: by their
// residuals with the result's vectors or, if there are none, by its largest eigenvalues.
func (in *inquiry) pairDistance(matrix *mat.Dense, count int) func(values []float64) float64 {
	v := in.m.answer.Vectors[truth.Right].Pick(upTo(count)).Dense
	if v == nil {
		own := valuesOf(matrix, true)
		return func(values []float64) float64 {
			if own == nil {
				return math.Inf(1)
			}
			return floats.Distance(values, own[:count], math.Inf(1))
		}
	}
	var images mat.Dense
	images.Mul(matrix, v)
	return func(values []float64) float64 {
		residuals := scaledColumns(v, values)
		residuals.Sub(&images, residuals)
		return longestColumn(residuals)
	}
}

// searchGamma returns the shortest γ that fits about as well as any, or nil. One or two
// values without vectors fit some γ whatever they are, so for them it must be short.
func (in *inquiry) searchGamma(k kernel.Kernel, unit Unit) *big.Rat {
	const flattest, steepest, shortDigits, allDigits = 1e-7, 1e3, 3, 17
	x := in.Data.Dense
	if k.Stationary() {
		x = machine.Float64.Center(x)
	}
	spread := mat.Norm(x, 2) / math.Sqrt(float64(in.samples()))
	if k.Name != kernel.Laplacian {
		spread *= spread
	}
	if !(flattest/spread > 1e-300 && steepest/spread < 1e300) {
		return nil
	}
	misfit := func(gamma float64) float64 {
		k.Gamma = new(big.Rat).SetFloat64(gamma)
		misfit, _ := in.kernelMisfit(k, []Unit{unit})
		return misfit
	}
	best := audit.Minimize(flattest/spread, steepest/spread, misfit)
	least := misfit(best)
	digits := allDigits
	if in.vectors[truth.Right] == nil && len(in.m.Components) < 3 {
		digits = shortDigits
	}
	for d := 1; d <= digits && least < kernelFits; d++ {
		if short := audit.Snap(best, 5*math.Pow10(-d)); misfit(short) <= 3*least+usualError*in.epsilon {
			return in.typed(short)
		}
	}
	return nil
}
