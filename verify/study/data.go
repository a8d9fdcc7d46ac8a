package study

// The data of the regressions: generated on a sphere, or drawn from the caller's.

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// Data are samples, one to a row, with their targets. Each seed draws its training set from X.
type Data struct {
	X *mat.Dense
	Y []float64
	// TestX and TestY may be nil in a sweep, which then tests on the rows that it did not draw.
	TestX *mat.Dense
	TestY []float64
}

func (d *Data) rows() int { return len(d.Y) }

func (d *Data) check() error {
	if d == nil {
		return nil
	}
	if err := checkSamples("training", d.X, d.Y); err != nil || d.TestX == nil && d.TestY == nil {
		return err
	}
	if err := checkSamples("test", d.TestX, d.TestY); err != nil {
		return err
	}
	if want, got := d.X.RawMatrix().Cols, d.TestX.RawMatrix().Cols; got != want {
		return fmt.Errorf("the test data have %d columns and the training data %d; both need the same", got, want)
	}
	return nil
}

func checkSamples(which string, x *mat.Dense, y []float64) error {
	if x == nil || x.IsEmpty() {
		return errors.New("the " + which + " data are empty")
	}
	if rows, _ := x.Dims(); rows != len(y) {
		return fmt.Errorf("the %s data have %d rows and %d targets; each row needs one", which, rows, len(y))
	}
	notFinite := func(x float64) bool { return !verify.Number(x).Defined() }
	for i, target := range y {
		if notFinite(target) || slices.ContainsFunc(x.RawRowView(i), notFinite) {
			return fmt.Errorf("row %d of the %s data holds NaN or Inf; every entry must be finite", i+1, which)
		}
	}
	return nil
}

func (d *Data) fingerprint() string {
	hash := sha256.New()
	write := func(x *mat.Dense, y []float64) {
		fmt.Fprintln(hash, len(y), d.X.RawMatrix().Cols)
		for i, target := range y {
			binary.Write(hash, binary.LittleEndian, x.RawRowView(i))
			binary.Write(hash, binary.LittleEndian, target)
		}
	}
	write(d.X, d.Y)
	write(d.TestX, d.TestY)
	return hex.EncodeToString(hash.Sum(nil))
}

// pickRows copies some rows with their targets.
func pickRows(x *mat.Dense, y []float64, rows []int) (*mat.Dense, []float64) {
	picked, targets := mat.NewDense(len(rows), x.RawMatrix().Cols, nil), make([]float64, len(rows))
	for i, row := range rows {
		picked.SetRow(i, x.RawRowView(row))
		targets[i] = y[row]
	}
	return picked, targets
}

// draw returns a seed's training and test sets.
func (d *Data) draw(s Settings, seed uint64) (drawn Data) {
	order := testmatrix.New(seed, "samples").Perm(d.rows())
	drawn.X, drawn.Y = pickRows(d.X, d.Y, order[:s.N])
	testX, testY, unused := d.X, d.Y, order[s.N:]
	if d.TestX != nil {
		testX, testY, unused = d.TestX, d.TestY, testmatrix.New(seed, "test").Perm(len(d.TestY))
	}
	drawn.TestX, drawn.TestY = pickRows(testX, testY, unused[:s.TestRows])
	return drawn
}

// fit refuses an n that the data cannot supply, and lowers TestRows to what they can.
func (d *Data) fit(s *Settings) error {
	most, spare := d.rows(), len(d.TestY)
	if d.TestX == nil {
		most, spare = most-1, most-s.N
	}
	if s.N > most {
		return fmt.Errorf("n is %d, but the data have only %d rows to train on; lower it", s.N, most)
	}
	s.TestRows = min(s.TestRows, spare)
	return nil
}

// options returns the options of a flow with the test set of d.
func (d Data) options(o verify.Options, features *verify.RandomFeatures, times []float64) verify.FlowOptions {
	o.Routes = []string{}
	return verify.FlowOptions{Options: o, Test: d.TestX, TestTargets: column(d.TestY), Features: features, Times: times}
}

// addRoutes makes a flow on an n×m matrix run the routes, with the cut-off of numpy.linalg.lstsq.
// Without one, a feature that is 0 on all samples would leave them no digit at t = ∞.
func addRoutes(o *verify.FlowOptions, n, m int) {
	o.Routes, o.RCond = comparedRoutes, min(float64(max(n, m))*o.Precision.Epsilon(), 0.5)
}

func column(y []float64) *mat.Dense { return mat.NewDense(len(y), 1, y) }

// targetFunctions give the same bits on every platform.
var targetFunctions = map[string]func(x []float64) float64{
	"one":     func([]float64) float64 { return 1 },
	"linear":  func(x []float64) float64 { return x[0] },
	"relu":    func(x []float64) float64 { return max(x[0], 0) },
	"product": func(x []float64) float64 { return 10 * x[0] * x[1] },
	"sine":    func(x []float64) float64 { return sine(3 * x[0]) },
}

// Functions lists the targets on generated points: "linear" is x₁, "one" is 1,
// "product" is 10·x₁·x₂, "relu" is max(x₁, 0) and "sine" is sin 3x₁.
func Functions() []string { return slices.Sorted(maps.Keys(targetFunctions)) }

// sine sums the Taylor series for |x| ≤ 3, because the last bit of math.Sin depends on the platform.
func sine(x float64) float64 {
	sum := 1.0
	for k := 30.0; k > 0; k -= 2 {
		sum = 1 - sum*x*x/(k*(k+1))
	}
	return x * sum
}

// gridBits is how many binary places the coordinates of a point have.
const gridBits = 20

// spherePoints returns a seed's points for one purpose. More of them extend the same list.
func spherePoints(seed uint64, purpose string, n, d int) *mat.Dense {
	x := testmatrix.Sphere(testmatrix.New(seed, purpose), n, d)
	x.Apply(func(_, _ int, entry float64) float64 {
		return math.Ldexp(math.Round(math.Ldexp(entry, gridBits)), -gridBits)
	}, x)
	return x
}

// sphereData returns a seed's training and test sets in d dimensions.
func sphereData(s Settings, d int, seed uint64) (drawn Data) {
	samples := func(purpose string, n int) (*mat.Dense, []float64) {
		x, y := spherePoints(seed, purpose, n, d), make([]float64, n)
		for i := range y {
			y[i] = targetFunctions[s.Function](x.RawRowView(i))
		}
		return x, y
	}
	drawn.X, drawn.Y = samples("samples", s.N)
	drawn.TestX, drawn.TestY = samples("test", s.TestRows)
	return drawn
}

// timeGrid returns the given multiples of each power of ten from 10^first to just
// below 10^last, then 10^last and infinity.
func timeGrid(first, last int, multiples ...int) []float64 {
	var times []float64
	for exponent := first; exponent < last; exponent++ {
		for _, multiple := range multiples {
			t, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", multiple, exponent), 64)
			times = append(times, t)
		}
	}
	return append(times, math.Pow10(last), math.Inf(1))
}

// testErrors lists the true mean squared test error at each time.
func testErrors(path *verify.Trajectory) []float64 {
	errs := make([]float64, len(path.Reference.Times))
	for k, point := range path.Reference.Times {
		errs[k] = midpoint(*point.TestError)
	}
	return errs
}

// addDesign measures the condition number and the rank of Φ, and the smallest nonzero
// eigenvalue of ΦΦᵀ/(mn).
func (o outcome) addDesign(path *verify.Trajectory) {
	if path.Reference.Rank == nil {
		return
	}
	rank, smallest := *path.Reference.Rank, math.NaN()
	if rank > 0 {
		smallest = midpoint(path.Reference.SingularValues[rank-1])
	}
	o.add("condition", midpoint(path.Reference.SingularValues[0])/smallest)
	o.add("rank", float64(rank))
	o.add("smallest_eigenvalue", smallest*smallest/float64(path.Width)/float64(path.Input.Rows))
}

// addRouteDigits measures each route's correct digits at the times from index k on, in
// the coefficients and in the test error.
func (o outcome) addRouteDigits(path *verify.Trajectory, k int) {
	for ; k < len(path.Reference.Times); k++ {
		for _, r := range path.Routes {
			var point verify.PointError
			if r.Error == "" {
				point = r.Times[k]
			}
			o.addDigits(r.Name+"_digits", point.Digits)
			o.addDigits(r.Name+"_test_digits", point.TestDigits)
		}
	}
}

// comparedRoutes are the routes whose digits the regressions report.
var comparedRoutes = []string{"svd", "gram"}
