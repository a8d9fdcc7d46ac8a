package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// A MatrixRecipe describes a test matrix. Zero fields take the kind's default,
// and a field that the kind does not use (other than Seed) is an error.
type MatrixRecipe struct {
	// Kind is a name from [MatrixKinds].
	Kind string
	// Rows and Cols are the size. If only one is set the matrix is square, except
	// that lauchli has one row more than it has columns.
	Rows, Cols int
	// Dim is the dimension of the points of relu and indicator (default 10), or
	// the order of wilkinson's blocks (default 21).
	Dim int
	// Rank is the number of nonzero singular values of graded and spectrum.
	Rank int
	// Seed picks the matrix of a random kind, the same on every platform.
	Seed uint64
	// Decades makes spectrum's values fall from 1 to 10^−Decades (default 12).
	Decades float64
	// Values lists spectrum's singular values instead; any others are 0.
	Values []float64
	// Epsilon is lauchli's diagonal or wilkinson's glue (default 1e-8).
	Epsilon float64
	// Exact also returns the unrounded entries. They are read-only, because
	// equal ones may share memory.
	Exact bool
}

// A MatrixKind is a family of test matrices.
type MatrixKind struct{ Name, Summary string }

// A matrixMaker builds a matrix from a recipe that is checked and has its size.
type matrixMaker func(context.Context, MatrixRecipe) (testmatrix.Matrix, error)

type matrixFamily struct {
	MatrixKind
	cols      int    // by default
	extraRows int    // Rows − Cols, by default
	takes     string // the optional fields that apply
	build     matrixMaker
}

var matrixFamilies = []matrixFamily{
	{MatrixKind{"graded", "Martin's matrix: singular values 1/2, 1/4, 1/8, … and random vectors"}, 80, 0, "rank", gradedExample},
	{MatrixKind{"hilbert", "entries 1/(i+j−1): ill-conditioned, and already changed by rounding"}, 12, 0, "", hilbertExample},
	{MatrixKind{"kahan", "triangular, with a tiny singular value that its diagonal hides"}, 90, 0, "", kahanExample},
	{MatrixKind{"lauchli", "a row of ones over ε·I: full rank, but its Gram matrix rounds to rank 1"}, 10, 1, "epsilon", lauchliExample},
	{MatrixKind{"spectrum", "given singular values, or a geometric fall over some decades; random vectors"}, 100, 0, "rank decades values", spectrumExample},
	{MatrixKind{"wilkinson", "glued Wilkinson blocks: symmetric, with tight clusters of eigenvalues"}, 63, 0, "dim epsilon", wilkinsonExample},
	{MatrixKind{"gaussian", "independent standard normal entries: a well-behaved control"}, 100, 0, "", gaussianExample},
	{MatrixKind{"relu", "random features max(x·b, 0), with x and b uniform on a sphere"}, 500, 0, "dim", featureExample(testmatrix.ReLU)},
	{MatrixKind{"indicator", "random features 1{x·b > 0}: often exactly singular in low dimension"}, 500, 0, "dim", featureExample(testmatrix.Indicator)},
}

// MatrixKinds lists the kinds that [Generate] makes.
func MatrixKinds() []MatrixKind {
	kinds := make([]MatrixKind, len(matrixFamilies))
	for i, family := range matrixFamilies {
		kinds[i] = family.MatrixKind
	}
	return kinds
}

// Generate makes a test matrix. Each float64 entry is the exact one rounded once.
// The exact graded and spectrum matrices have exactly the stated singular values.
func Generate(ctx context.Context, recipe MatrixRecipe) (Data, error) {
	var names []string
	for _, family := range matrixFamilies {
		if family.Name != recipe.Kind {
			names = append(names, family.Name)
			continue
		}
		recipe = family.sized(recipe)
		if err := cmp.Or(family.checkFields(recipe), recipe.checkSize(), recipe.checkNumbers()); err != nil {
			return Data{}, fmt.Errorf("%s matrix: %w", family.Name, err)
		}
		m, err := family.build(ctx, recipe)
		return Data{Dense: m.Dense, Exact: m.Exact}, err
	}
	return Data{}, fmt.Errorf("unknown kind of matrix %q: choose one of %s", recipe.Kind, strings.Join(names, ", "))
}

func (f matrixFamily) sized(r MatrixRecipe) MatrixRecipe {
	if r.Cols == 0 && r.Rows != 0 {
		r.Cols = max(r.Rows-f.extraRows, 1)
	}
	r.Cols = cmp.Or(r.Cols, len(r.Values), f.cols)
	r.Rows = cmp.Or(r.Rows, r.Cols+f.extraRows)
	return r
}

func (f matrixFamily) checkFields(r MatrixRecipe) error {
	given := []bool{r.Dim != 0, r.Rank != 0, r.Decades != 0, len(r.Values) != 0, r.Epsilon != 0}
	for i, field := range []string{"dim", "rank", "decades", "values", "epsilon"} {
		if given[i] && !strings.Contains(f.takes, field) {
			return fmt.Errorf("this kind takes no %s; leave it out", field)
		}
	}
	if len(r.Values) != 0 && (r.Decades != 0 || r.Rank != 0) {
		return errors.New("values already fix the decades and the rank; give one or the other")
	}
	return nil
}

// The limits keep a generated matrix, and the work on it, to a few gigabytes.
const (
	maxExampleSide         = 2_000_000
	maxExampleEntries      = 200_000_000
	maxExactExampleEntries = 20_000_000
	maxExampleDecades      = 600
)

func (r MatrixRecipe) checkSize() error {
	entries, short := float64(r.Rows)*float64(r.Cols), min(r.Rows, r.Cols)
	switch {
	case short < 1 || max(r.Rows, r.Cols) > maxExampleSide:
		return fmt.Errorf("size %d×%d: rows and columns must be from 1 to %d", r.Rows, r.Cols, maxExampleSide)
	case entries > maxExampleEntries:
		return fmt.Errorf("size %d×%d is too large: ask for at most %d entries", r.Rows, r.Cols, maxExampleEntries)
	case r.Exact && entries > maxExactExampleEntries:
		return fmt.Errorf("size %d×%d is too large to keep exactly: ask for at most %d entries", r.Rows, r.Cols, maxExactExampleEntries)
	case r.Rank < 0 || r.Rank > short:
		return fmt.Errorf("rank %d: it must be from 1 to %d at size %d×%d", r.Rank, short, r.Rows, r.Cols)
	case len(r.Values) > short:
		return fmt.Errorf("%d values are too many: size %d×%d has room for %d", len(r.Values), r.Rows, r.Cols, short)
	}
	if most := min(maxExactExampleEntries/(r.Rows+r.Cols), 100_000); r.Dim < 0 || r.Dim > most {
		return fmt.Errorf("dim %d: it must be from 1 to %d at size %d×%d", r.Dim, most, r.Rows, r.Cols)
	}
	return nil
}

func (r MatrixRecipe) checkNumbers() error {
	unusable := func(x float64) bool { return !(x >= 0) || math.IsInf(x, 0) }
	if i := slices.IndexFunc(r.Values, unusable); i >= 0 {
		return fmt.Errorf("value %d is %g: singular values must be finite and not negative", i+1, r.Values[i])
	}
	if unusable(r.Epsilon) {
		return fmt.Errorf("epsilon %g: it must be finite and positive", r.Epsilon)
	}
	if unusable(r.Decades) || r.Decades > maxExampleDecades {
		return fmt.Errorf("decades %g: it must be positive and at most %d", r.Decades, maxExampleDecades)
	}
	return nil
}

func (r MatrixRecipe) shape() testmatrix.Shape {
	return testmatrix.Shape{Rows: r.Rows, Cols: r.Cols, Exact: r.Exact}
}

func (r MatrixRecipe) rank() int { return cmp.Or(r.Rank, min(r.Rows, r.Cols)) }

func (r MatrixRecipe) epsilon() float64 { return cmp.Or(r.Epsilon, 1e-8) }

func gradedExample(ctx context.Context, r MatrixRecipe) (testmatrix.Matrix, error) {
	return testmatrix.Spectrum(ctx, r.shape(), testmatrix.Halving(r.rank()), testmatrix.New(r.Seed, "graded"))
}

func spectrumExample(ctx context.Context, r MatrixRecipe) (testmatrix.Matrix, error) {
	var values []*big.Float
	for _, x := range r.Values {
		values = append(values, big.NewFloat(x))
	}
	if values == nil {
		values = testmatrix.Geometric(r.rank(), cmp.Or(r.Decades, 12))
	}
	return testmatrix.Spectrum(ctx, r.shape(), values, testmatrix.New(r.Seed, "spectrum"))
}

func hilbertExample(ctx context.Context, r MatrixRecipe) (testmatrix.Matrix, error) {
	return testmatrix.Hilbert(ctx, r.shape())
}

func kahanExample(ctx context.Context, r MatrixRecipe) (testmatrix.Matrix, error) {
	return testmatrix.Kahan(ctx, r.shape())
}

func lauchliExample(ctx context.Context, r MatrixRecipe) (testmatrix.Matrix, error) {
	return testmatrix.Lauchli(ctx, r.shape(), r.epsilon())
}

func wilkinsonExample(ctx context.Context, r MatrixRecipe) (testmatrix.Matrix, error) {
	return testmatrix.Wilkinson(ctx, r.shape(), cmp.Or(r.Dim, 21), r.epsilon())
}

func gaussianExample(ctx context.Context, r MatrixRecipe) (testmatrix.Matrix, error) {
	return testmatrix.Gaussian(ctx, r.shape(), testmatrix.New(r.Seed, "gaussian"))
}

// featureExample gives both activations the same points for a seed.
func featureExample(act testmatrix.Activation) matrixMaker {
	return func(ctx context.Context, r MatrixRecipe) (testmatrix.Matrix, error) {
		dim := cmp.Or(r.Dim, 10)
		x := testmatrix.Sphere(testmatrix.New(r.Seed, "samples"), r.Rows, dim)
		b := testmatrix.Sphere(testmatrix.New(r.Seed, "features"), r.Cols, dim)
		return testmatrix.Features(ctx, x, b, act, r.Exact)
	}
}
