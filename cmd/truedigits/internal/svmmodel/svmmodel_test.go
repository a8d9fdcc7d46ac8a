package svmmodel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"gonum.org/v1/gonum/mat"
)

const sound = `svm_type c_svc
kernel_type polynomial
degree 2
gamma 0.5
coef0 -1
nr_class 2
total_sv 3
rho -0.25
label 7 2
probA -1.5
probB 0.1
nr_sv 2 1
SV
1 1:0.5 3:-2 
0.125 
-1.125 2:1e-08 
`

func read(t *testing.T, text string) (*Model, error) {
	pairs, err := ReadPairs(t.Context(), strings.NewReader(text), Data{Points: 4, Features: 3})
	if err != nil {
		return nil, err
	}
	return pairs[0], nil
}

func TestReadsAModel(t *testing.T) {
	zeroBased := strings.NewReplacer("1:", "0:", "2:", "1:", "3:", "2:").Replace(sound)
	for _, text := range []string{sound, strings.ReplaceAll(sound, "\n", "\r\n"), sound + "\n", zeroBased} {
		m, err := read(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if m.Kernel != "poly" || m.Degree != 2 || m.Gamma != 0.5 || m.Coef0 != -1 || m.Rho != -0.25 || m.Labels != [2]string{"7", "2"} ||
			!slices.Equal(m.Coefficients, []float64{1, 0.125, -1.125}) ||
			!mat.Equal(m.Vectors, mat.NewDense(3, 3, []float64{0.5, 0, -2, 0, 0, 0, 0, 1e-8, 0})) {
			t.Errorf("got %+v with %v", m, mat.Formatted(m.Vectors))
		}
	}
}

func TestRefusesWhatItCannotAudit(t *testing.T) {
	for _, c := range [][3]string{
		{"c_svc", "one_class", "line 1: the type"},
		{"polynomial", "precomputed", "line 2: the kernel"},
		{"degree 2", "degree 0", "line 3: the degree"},
		{"gamma 0.5\n", "", "without gamma"},
		{"gamma 0.5", "gamma 0,5", "line 4"},
		{"coef0", "gamma", "twice"},
		{"nr_class 2", "nr_class 3", "name 3 classes"},
		{"total_sv 3", "total_sv 4", "after 3 of 4"},
		{"total_sv 3", "total_sv 2", "line 16: there are more"},
		{"total_sv 3", "total_sv 99999999999", "4 points"},
		{"rho -0.25", "rho nan", "finite"},
		{"label 7 2", "label 7", "2 classes"},
		{"probA", "weight", "no part"},
		{"3:-2", "4:-2", "feature 4"},
		{"3:-2", "1:-2", "rising"},
		{"3:-2", "3", "INDEX:VALUE"},
		{"2:1e-08", "0:1", "features 0 to 3"},
		{"0.125 ", strings.Repeat("1", 1<<21), "line 15"},
	} {
		if _, err := read(t, strings.Replace(sound, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s → %.20s: the error is %v, want %q", c[0], c[1], err, c[2])
		}
	}
	if _, err := read(t, "1,2\n"); !errors.Is(err, ErrNotModel) {
		t.Errorf("a table gave %v", err)
	}
	for end := range len(sound) {
		if _, err := read(t, sound[:end]); err == nil {
			t.Errorf("the first %d bytes passed for a model", end)
		}
	}
}

func TestZeroBasedDataWhoseFirstFeatureNoVectorUses(t *testing.T) {
	text := strings.Replace(sound, "3:-2", "2:-2", 1)
	pairs, err := ReadPairs(t.Context(), strings.NewReader(text), Data{Points: 4, Features: 3, ZeroBased: true})
	if err != nil || !slices.Equal(pairs[0].Vectors.RawRowView(0), []float64{0, 0.5, -2}) {
		t.Errorf("got %+v, %v", pairs, err)
	}
}

const threeClasses = `svm_type c_svc
kernel_type linear
nr_class 3
total_sv 4
rho 0.1 0.2 0.3
label 5 7 6
nr_sv 1 2 1
SV
1 2 1:10
-0.25 3 1:20
-0.75 0 1:30
-2 -3 1:40
`

func TestReadsEachPairOfClasses(t *testing.T) {
	pairs, err := ReadPairs(t.Context(), strings.NewReader(threeClasses), Data{Points: 4, Features: 1})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range pairs {
		got = append(got, fmt.Sprint(m.Labels, m.Rho, m.Coefficients, m.Vectors.RawMatrix().Data))
	}
	want := []string{"[5 7] 0.1 [1 -0.25 -0.75] [10 20 30]", "[5 6] 0.2 [2 -2] [10 40]", "[7 6] 0.3 [3 0 -3] [20 30 40]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sound)
	f.Add(threeClasses)
	f.Add("svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\nlabel 1 -1\nSV\n1 0:1\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := read(t, text)
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Errorf("the error %q is not one plain line", err)
			}
			return
		}
		rows, cols := m.Vectors.Dims()
		if rows != len(m.Coefficients) || rows > 4 || cols != 3 || m.Kernel == "" || math.IsNaN(m.Rho+mat.Norm(m.Vectors, 1)) {
			t.Errorf("got %+v", m)
		}
	})
}
