package product

// What may explain a result, and what may do better.

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/arrays"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Guesses lists the neighbours that a float64 route confirms, and then the known losses.
func (r *reference) Guesses(ctx context.Context, _ *arrays.Job, a *arrays.Attempt) iter.Seq[arrays.Guess] {
	return func(yield func(arrays.Guess) bool) {
		for _, n := range r.neighbours(ctx, a) {
			other, err := New(n.spec)
			if err != nil || !other.fits(ctx, a) {
				continue
			}
			if !yield(arrays.Guess{Loss: audit.Loss{Why: n.why}, Flags: n.flags, Problem: other.Problem()}) {
				return
			}
		}
		if loss, found := r.knownLoss(ctx, a); found {
			yield(arrays.Guess{Loss: loss})
		}
	}
}

// neighbour is another way to pose the problem.
type neighbour struct {
	spec  Spec
	why   string
	flags []string
}

func (r *reference) neighbours(ctx context.Context, a *arrays.Attempt) []neighbour {
	if a.Stable() {
		return nil
	}
	var list []neighbour
	add := func(why string, change func(*Spec), flags ...string) {
		n := neighbour{r.Spec, why, flags}
		change(&n.spec)
		list = append(list, n)
	}
	for _, d := range []Divisor{ByN, ByNMinus1, ByOne} {
		if r.valueOf(d) != r.divisor() {
			add("its sums are divided by "+string(d), func(s *Spec) { s.Divisor = d }, "--divisor", string(d))
		}
	}
	whys := map[Form]string{
		Plain: "its data are not centred", Covariance: "it is a covariance matrix",
		Correlation: "it is a correlation matrix", Distances: "it has the distances between the rows",
	}
	for _, form := range []Form{Covariance, Correlation, Plain, Distances} {
		if form == r.Form || r.Form == Kernel {
			continue
		}
		add(whys[form], func(s *Spec) { s.Form = form }, "--form", string(form))
		for _, d := range []Divisor{ByN, ByNMinus1, ByOne} {
			add(whys[form]+", with the divisor "+string(d), func(s *Spec) { s.Form, s.Divisor = form, d },
				"--form", string(form), "--divisor", string(d))
		}
	}
	if r.Squared {
		add("its distances are not squared", func(s *Spec) { s.Squared = false }, "--squared=false")
	} else {
		add("its distances are squared", func(s *Spec) { s.Squared = true }, "--squared")
	}
	for _, t := range []struct {
		a, b      bool
		flag, why string
	}{
		{false, false, "none", "nothing is transposed"},
		{true, false, "a", "the first matrix is transposed"},
		{false, true, "b", "the second matrix is transposed"},
		{true, true, "both", "both matrices are transposed"},
	} {
		if t.a != r.TransposeA || t.b != r.TransposeB {
			add(t.why, func(s *Spec) { s.TransposeA, s.TransposeB = t.a, t.b }, "--transpose", t.flag)
		}
	}
	if r.complex() && !r.NoConjugate {
		add("its transpose is not conjugated", func(s *Spec) { s.NoConjugate = true }, "--no-conjugate")
	}
	if r.Form == Kernel {
		for _, v := range r.kernelVariants(ctx, a) {
			add(v.Why, func(s *Spec) { s.Kernel = v.Kernel }, v.Flags...)
		}
	}
	return list
}

// corner is how many rows and columns of a result a guess is tried on in float64.
const corner = 12

func firstRows(m input.Matrix) input.Matrix {
	first := func(x *mat.Dense) *mat.Dense {
		if x == nil {
			return nil
		}
		rows, cols := x.Dims()
		return x.Slice(0, min(rows, corner), 0, cols).(*mat.Dense)
	}
	return input.Matrix{Dense: first(m.Dense), Imag: first(m.Imag)}
}

// misfit estimates the relative distance of a result from p's answer, in their corner.
func (p *Product) misfit(ctx context.Context, result input.Matrix) float64 {
	small := *p
	small.left, small.right = firstRows(p.left), firstRows(p.right)
	answer, err := small.routes()[0].Run(ctx, machine.Float64)
	if err != nil {
		return math.Inf(1)
	}
	if p.Form == Kernel && (p.Kernel.Name == kernel.RBF || p.Kernel.Name == kernel.Laplacian) {
		return max(relativeDistance(result, answer[Name]), exponentDistance(result, answer[Name]))
	}
	return relativeDistance(result, answer[Name])
}

// exponentDistance compares logarithms. It tells exponential kernels apart whose
// entries are all far below the diagonal's.
func exponentDistance(result, model input.Matrix) float64 {
	const negligible = 1e-30 // so that the underflow of float32 makes no difference
	var distance, size float64
	rows, cols := model.Dims()
	for i := range rows {
		for j := range cols {
			exponent := math.Log(max(model.At(i, j), negligible))
			distance += math.Abs(math.Log(max(result.At(i, j), negligible)) - exponent)
			size += 1 + math.Abs(exponent)
		}
	}
	return distance / size
}

// relativeDistance compares the entries that model has, in the 1-norm.
func relativeDistance(result, model input.Matrix) float64 {
	at := func(m input.Matrix, i, j int) complex128 {
		if m.Imag == nil {
			return complex(m.At(i, j), 0)
		}
		return complex(m.At(i, j), m.Imag.At(i, j))
	}
	var distance, size float64
	rows, cols := model.Dims()
	for i := range rows {
		for j := range cols {
			distance += cmplx.Abs(at(result, i, j) - at(model, i, j))
			size += cmplx.Abs(at(model, i, j))
		}
	}
	return distance / size
}

// fits reports whether a result is near enough to p's answer for p to be worth a proof.
func (p *Product) fits(ctx context.Context, a *arrays.Attempt) bool {
	const near = 0.02
	rows, cols := a.Answer[Name].Dims()
	return slices.Equal(p.Layout()[Name], []int{rows, cols}) && p.misfit(ctx, a.Answer[Name]) < near
}

func (r *reference) kernelVariants(ctx context.Context, a *arrays.Attempt) []kernel.Variant {
	return r.Kernel.Variants(r.A.Dense, a.Format.Epsilon(), func(k kernel.Kernel) float64 {
		other := *r.Product
		other.Kernel = k
		return other.misfit(ctx, a.Answer[Name])
	})
}

// knownLoss tests the likenesses of a result.
func (r *reference) knownLoss(ctx context.Context, a *arrays.Attempt) (audit.Loss, bool) {
	if loss, found := r.roundedOperands(ctx, a); found {
		return loss, true
	}
	switch {
	case a.Stable():
	case r.centers() && r.fills(ctx, a, r.updating):
		return audit.Loss{Cause: audit.OnePass, Why: "it looks like it was summed in one pass, with running means"}, true
	case r.centers() && r.fills(ctx, a, r.careless):
		return onePassLoss, true
	case r.expands() && r.fills(ctx, a, r.careless):
		return expandedLoss, true
	case r.inOneLoop(ctx, a):
		why := fmt.Sprintf("it looks like its %d terms were added one after another", r.terms)
		return audit.Loss{Cause: audit.Solver, Why: why}, true
	}
	return audit.Loss{}, false
}

// fills reports whether a result's errors are those that a yardstick allows, in size and
// in shape: none is larger, and most rows have one that is not far smaller. A sound
// result with a few entries spoiled has not.
func (r *reference) fills(ctx context.Context, a *arrays.Attempt, stick func(context.Context, machine.Format) yardstick) bool {
	const farSmaller = 1e-3
	scaled := a.Measurement.Of(Name).Against(stick(ctx, a.Format))
	largest := scaled.Largest.High.Float64()
	return largest <= a.StableLimit*a.Format.Epsilon() && scaled.Typical >= farSmaller*largest
}

// inOneLoop reports whether the errors are within the worst case of a plain loop, in all rows alike.
func (r *reference) inOneLoop(ctx context.Context, a *arrays.Attempt) bool {
	const alike = 0.03
	scaled := a.Measurement.Of(Name).Against(r.sound(ctx, a.Format))
	worstCase := audit.LimitIn(a.Format, float64(r.terms)/2, 0)
	return a.Backward <= worstCase && scaled.Typical >= alike*scaled.Largest.High.Float64()
}

// roundedOperands recognises a result that is much nearer to the answer for operands
// in a coarser format than to the truth, and is as near to it as a sound one would be.
func (r *reference) roundedOperands(ctx context.Context, a *arrays.Attempt) (audit.Loss, bool) {
	const muchNearer = 5
	result := a.Answer[Name]
	asPosed := r.misfit(ctx, result)
	for _, c := range []struct {
		format machine.Format
		round  func(*mat.Dense) *mat.Dense
		how    string
	}{
		{machine.Float32, machine.Float32.Round, "rounded to float32"},
		{machine.TF32, machine.TF32.Round, "rounded to 10 bits, as in TF32 or float16"},
		{machine.Float16, machine.Float16.Round, "rounded to float16"},
		{machine.BFloat16, machine.BFloat16.Round, "rounded to bfloat16"},
		{machine.TF32, machine.TF32.Truncate, "cut to TF32"},
		{machine.BFloat16, machine.BFloat16.Truncate, "cut to bfloat16"},
	} {
		if c.format.Epsilon() <= a.Format.Epsilon() {
			continue
		}
		rounded := *r.Product
		rounded.left = input.Matrix{Dense: c.round(r.left.Dense), Imag: c.round(r.left.Imag)}
		rounded.right = input.Matrix{Dense: c.round(r.right.Dense), Imag: c.round(r.right.Imag)}
		withinFormat := a.Measurement.Of(Name).Against(r.sound(ctx, c.format)).Largest.High.Float64() <= 4*c.format.Epsilon()
		if withinFormat && muchNearer*rounded.misfit(ctx, result) < asPosed {
			return audit.Loss{Cause: audit.Precision, Why: "it looks like its operands were " + c.how}, true
		}
	}
	return audit.Loss{}, false
}

// Changes has the sound route in the user's words.
func (r *reference) Changes(_ context.Context, _ *arrays.Job, patient *arrays.Attempt) iter.Seq[arrays.Change] {
	advice := "keep the operands in full precision (in PyTorch, torch.backends.cuda.matmul.allow_tf32 = False)"
	switch {
	case r.centers():
		advice = "centre the data first, as np.cov does"
	case r.expands():
		advice = "form distances from differences, as scipy.spatial.distance.cdist does"
	case patient.Verdict == nil || patient.Verdict.Cause != audit.Precision:
		advice = "use a library's matrix product, in " + string(patient.Format.Working())
	}
	direct := arrays.Change{Advice: advice, Flags: "--routes " + directRoute, Route: directRoute}
	return slices.Values(append([]arrays.Change{direct}, r.LastResorts(patient, directRoute)...))
}
