package kernel

// The kernels that a result may have been made with.

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
)

// Smoothnesses are the values of ν.
var Smoothnesses = []float64{0.5, 1.5, 2.5}

// Variant is another kernel, with a clause that says how it differs and the flags that choose it.
type Variant struct {
	Kernel
	Why   string
	Flags []string
}

// Variants guesses the kernels with which a result fits better than with k, for the
// training points x. misfit estimates how far the result is from the answer with a
// kernel, relatively; it is called a few hundred times for each kernel that has γ, so
// it should be cheap. epsilon is that of the result's format.
//
// It tries k's own formula first, and stops at the first formula that fits.
func (k Kernel) Variants(x *mat.Dense, epsilon float64, misfit func(Kernel) float64) []Variant {
	const fits, rightFormula, mostlyFits = 0.02, 1e-4, 1e-9
	if k.Name == Precomputed {
		return nil
	}
	asPosed := misfit(k)
	if asPosed < mostlyFits { // too little is off for another kernel to be the reason
		return nil
	}
	var best []Variant
	least := min(fits, asPosed/10)
	for _, v := range k.formulas(x) {
		candidates, left := []Variant{v}, misfit(v.Kernel)
		if v.HasGamma() {
			candidates, left = v.withGamma(x, epsilon, misfit)
		}
		if left < least {
			best, least = candidates, left/10
		}
		// Another formula never comes as near as the right one does with a wrong detail.
		if left < max(rightFormula, math.Sqrt(epsilon)) {
			break
		}
	}
	return best
}

// formulas lists k and then the other kernels, with the usual values of all but γ.
func (k Kernel) formulas(x *mat.Dense) []Variant {
	_, features := x.Dims()
	list := []Variant{{Kernel: k}}
	add := func(other Kernel, flags ...string) {
		other.Gamma = big.NewRat(1, int64(features))
		why := "its kernel is " + other.Name
		for i := 0; i < len(flags); i += 2 {
			why += fmt.Sprintf(", with %s %s", flags[i][len("--"):], flags[i+1])
		}
		list = append(list, Variant{other, why, append([]string{"--kernel", other.Name}, flags...)})
	}
	for _, name := range []string{Linear, RBF, Laplacian, Cosine} {
		if name != k.Name {
			add(Kernel{Name: name})
		}
	}
	for _, nu := range Smoothnesses {
		add(Kernel{Name: Matern, Nu: nu}, "--nu", audit.Spell(nu))
	}
	for _, coef0 := range []int64{1, 0} {
		c, spelled := big.NewRat(coef0, 1), strconv.FormatInt(coef0, 10)
		add(Kernel{Name: Sigmoid, Coef0: c}, "--coef0", spelled)
		for _, degree := range []int{3, 2} {
			add(Kernel{Name: Poly, Coef0: c, Degree: degree}, "--degree", strconv.Itoa(degree), "--coef0", spelled)
		}
	}
	return list
}

// withGamma searches for v's γ, and returns the values that a user may have meant by
// what it finds: a library's rule, a short decimal, a short length scale, or all its digits.
func (v Variant) withGamma(x *mat.Dense, epsilon float64, misfit func(Kernel) float64) ([]Variant, float64) {
	// No useful γ is this many times larger or smaller than what the data's scale suggests.
	const reach = 1e6
	at := func(gamma float64) Kernel {
		k := v.Kernel
		k.Gamma = new(big.Rat).SetFloat64(gamma)
		return k
	}
	scaled, _ := ScaledGamma(x).Float64()
	if !(scaled > 1e-290 && scaled < 1e290) {
		return nil, math.Inf(1)
	}
	found := audit.Minimize(scaled/reach, scaled*reach, func(gamma float64) float64 { return misfit(at(gamma)) })
	left := misfit(at(found))
	tolerance := max(100*left, 100*epsilon)
	var list []Variant
	add := func(gamma float64, words string, flags ...string) {
		known := slices.ContainsFunc(list, func(w Variant) bool { return w.Gamma.Cmp(at(gamma).Gamma) == 0 })
		if math.Abs(gamma-found) > 3*tolerance*found || known {
			return
		}
		why := "it has " + words
		if v.Why != "" {
			why = v.Why + " and " + words
		}
		list = append(list, Variant{at(gamma), why, slices.Concat(v.Flags, flags)})
	}
	add(scaled, `scikit-learn's gamma="scale"`, "--gamma", "scale")
	_, features := x.Dims()
	add(1/float64(features), "γ = 1/features", "--gamma", "auto")
	short, length := audit.Snap(found, tolerance), audit.Snap(math.Sqrt(0.5/found), tolerance)
	if v.Euclidean() && len(audit.Spell(length)) < len(audit.Spell(short)) {
		exactLength := new(big.Rat).SetFloat64(length)
		gamma := new(big.Rat).Quo(big.NewRat(1, 2), exactLength.Mul(exactLength, exactLength))
		add(0.5/(length*length), "the length scale "+audit.Spell(length), "--sigma", audit.Spell(length))
		if last := len(list) - 1; last >= 0 && slices.Contains(list[last].Flags, "--sigma") {
			list[last].Gamma = gamma
		}
	}
	for _, gamma := range []float64{short, found} {
		add(gamma, "γ = "+audit.Spell(gamma), "--gamma", audit.Spell(gamma))
	}
	return list, left
}
