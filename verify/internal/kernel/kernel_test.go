package kernel

import (
	"context"
	"math"
	"math/big"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/testmatrix"
)

// The third and fourth points are almost opposite and parallel to the first.
var plane = []string{"0.3", "-1.4", "1/3", "2", "-0.3", "1.400000000001", "0.6", "-2.799999999999"}

// fromMpmath is each kernel of the first point with the other three.
var fromMpmath = map[string][]string{
	Linear: {
		"-2.7",
		"-2.0500000000014",
		"4.0999999999986",
	},
	Poly: {
		"-1.348360652197386891264442284850448115754238203217795054529748407",
		"-0.7762722168242508096317896647688154627570137134218766871828096318",
		"0.5886811359455991845373073885722924089631029046539250620883273944",
	},
	RBF: {
		"0.03676626364062408024013103277169450928564162473710992642741229653",
		"0.09605280920667308669920420247845118455015089112867571139338390805",
		"0.5567080711391925249294166612799252198659535766432742289857522299",
	},
	Sigmoid: {
		"-0.8022029959595064055370281376453897984832217697330186387315917131",
		"-0.7254465576339623457049999653057243520882490197055032843245790091",
		"0.6847988563295974019709506974767328159984593585893967712487555861",
	},
	ArcCos: {
		"0.01617435598714426998667927451444551450596637908570962258677371288",
		"6.816868472695307938932966712744796175829004662043532116778175828e-40",
		"4.099999999998600000000000000000000000000170421711817731855151194",
	},
	Tangent: {
		"-0.3071818332884215096669268128324729433282478194082211788214762416",
		"-0.00000000000009549296585513720146133025666013492268161419965768052669964117127",
		"8.199999999997104507034144862798538669742317334806414787922858115",
	},
	Cosine: {
		"-0.9300519899559885705931165284511825567406066928416736874893902082",
		"-0.9999999999999999999999999892920880428462732693953799171267492322",
		"0.999999999999999999999999997323022010706083777078102990442220697",
	},
	Laplacian: {
		"0.3749538298647296496275283194458965501023814450257860851403799837",
		"0.3785418775412927698406630951880909693027745936470352171177095031",
		"0.6152575700807079336712699275834158150040772250762313433110776877",
	},
	Matern: { // ν = 5/2, from its Bessel function
		"0.0566709111441838873394095698594657621588980739068019382426157753",
		"0.1078968249937332482618171815973156455578135281054544318971958445",
		"0.4776611352989278250574817566922054795033748689463431661703469979",
	},
}

func named(name string) Kernel {
	return Kernel{Name: name, Gamma: big.NewRat(2, 7), Coef0: big.NewRat(-1, 3), Degree: 3, Nu: 2.5}
}

func parsed(t *testing.T, entries []string) exact.Matrix {
	rats := make([]*big.Rat, len(entries))
	for k, entry := range entries {
		rats[k], _ = precision.ParseExact(entry)
	}
	m, err := exact.FromRats(len(rats)/2, 2, rats)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAgainstMpmath(t *testing.T) {
	x := parsed(t, plane)
	floats := x.Source().Enclose(t.Context(), 80).ApproxFloats()
	for name, values := range fromMpmath {
		k := named(name)
		full, cross := k.Matrix(t.Context(), x, 180), k.Pairs(t.Context(), parsed(t, plane[:2]), parsed(t, plane[2:])).Entries(180)
		m, rational := k.Exact(t.Context(), x)
		if rational != k.Rational() {
			t.Fatalf("%s: exact is %v", name, rational)
		}
		for j, text := range values {
			want, _ := precision.ParseBall(text, "1e-62")
			got := []precision.Ball{full.At(0, j+1), full.At(j+1, 0), cross(0, j)}
			if rational {
				got = append(got, m.Source().Enclose(t.Context(), 180).At(0, j+1))
			}
			for _, ball := range got {
				if !ball.Overlaps(want) || !ball.Rad().Less(precision.Pow2(-168)) {
					t.Errorf("%s, point %d: got %v, want %v", name, j+1, ball, want)
				}
			}
			for a, tolerance := range map[Arithmetic]float64{{}: 1e-14, {Expanded: true}: 1e-14, {Float32: true}: 1e-5} {
				f := k.Floats(t.Context(), floats, floats, a).At(0, j+1)
				if name == Tangent { // its slope at θ = 0 and π turns ε in the cosine into √ε
					tolerance = math.Sqrt(tolerance)
				}
				if !(math.Abs(f-want.Float64()) < tolerance) || a.Float32 && f != float64(float32(f)) {
					t.Errorf("%s %+v, point %d: got %v, want %v", name, a, j+1, f, want)
				}
			}
		}
	}
}

func TestDistancesDoNotCancel(t *testing.T) {
	x := mat.NewDense(2, 1, []float64{1e15, 1e15 + 1})
	k := Kernel{Name: RBF, Gamma: big.NewRat(1, 1)}
	if got := k.Matrix(t.Context(), exact.FromFloats(x), 64).At(0, 1); math.Abs(got.Float64()-1/math.E) > 1e-15 {
		t.Errorf("the reference is %v, want 1/e", got)
	}
	byDifferences, expanded := k.Floats(t.Context(), x, nil, Arithmetic{}), k.Floats(t.Context(), x, nil, Arithmetic{Expanded: true})
	if math.Abs(byDifferences.At(0, 1)-1/math.E) > 1e-15 || math.Abs(expanded.At(0, 1)-1/math.E) < 0.3 || expanded.At(1, 1) != 1 {
		t.Errorf("by differences %v, expanded %v", byDifferences, expanded)
	}
}

func TestArcCosOfZeroAndParallelVectorsIsExact(t *testing.T) {
	m := named(ArcCos).Matrix(t.Context(), parsed(t, []string{"0", "0", "1", "2", "-2", "-4"}), 64)
	if !m.Radius().IsZero() || !mat.Equal(m.ApproxFloats(), mat.NewDiagDense(3, []float64{0, 5, 20})) {
		t.Errorf("got %v ± %v", m.ApproxFloats(), m.Radius())
	}
}

func TestOverflowAndCancellation(t *testing.T) {
	x := exact.FromFloats(mat.NewDense(2, 1, []float64{1e300, -1e-300}))
	huge := Kernel{Name: Poly, Gamma: big.NewRat(1, 1), Coef0: big.NewRat(1, 1), Degree: 1 << 30}
	if _, ok := huge.Exact(t.Context(), x); ok || !huge.Matrix(t.Context(), x, 64).Radius().IsInf() {
		t.Error("an overflow gave an answer")
	}
	if got := named(RBF).Matrix(t.Context(), x, 64).At(0, 1); !got.MaxAbs().Less(precision.Pow2(-60)) {
		t.Errorf("distant points have the kernel %v", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name := range fromMpmath {
		if !named(name).Matrix(ctx, x, 64).Radius().IsInf() {
			t.Errorf("%s ignored its context", name)
		}
	}
}

func BenchmarkMatrix(b *testing.B) {
	x := exact.FromFloats(testmatrix.Sphere(testmatrix.New(1), 500, 10))
	for _, name := range []string{RBF, ArcCos} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				named(name).Matrix(b.Context(), x, 256)
			}
		})
	}
}

func TestAPrecomputedKernelKeepsItsValuesInAnySubset(t *testing.T) {
	train := input.Matrix{Dense: mat.NewDense(3, 3, []float64{4, 1, 0.5, 1, 5, 2, 0.5, 2, 6})}
	k, err := FromTable(train)
	if err != nil {
		t.Fatal(err)
	}
	k, test, err := k.WithTest(input.Matrix{Dense: mat.NewDense(1, 3, []float64{7, 8, 9})})
	if err != nil {
		t.Fatal(err)
	}
	subset := mat.NewDense(2, 1, []float64{k.Points(train).At(2, 0), k.Points(train).At(0, 0)})
	got := k.Matrix(t.Context(), exact.FromFloats(subset), 64).ApproxFloats()
	if !mat.Equal(got, mat.NewDense(2, 2, []float64{6, 0.5, 0.5, 4})) {
		t.Errorf("points 3 and 1 have the matrix %v", got)
	}
	if got := k.Floats(t.Context(), test.Dense, subset, Arithmetic{}); !mat.Equal(got, mat.NewDense(1, 2, []float64{9, 7})) {
		t.Errorf("the test point has the values %v", got)
	}
	train.Set(0, 1, 1.001)
	if _, err := FromTable(train); err == nil {
		t.Error("a matrix that is not symmetric is accepted")
	}
}
