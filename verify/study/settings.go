package study

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify"
)

// Settings choose a study and its size. A zero field takes the study's default, which
// is the paper's, and a field that the study does not use is an error.
type Settings struct {
	// Name is one of those in List.
	Name string `json:"name"`
	// Quick shrinks the defaults to a run of seconds.
	Quick bool `json:"quick,omitempty"`
	// Seeds is how many times each random experiment is drawn, with the seeds from 0.
	Seeds int `json:"seeds"`
	// N is the number of training samples, and TestRows the most test samples.
	N        int `json:"n,omitempty"`
	TestRows int `json:"test_rows,omitempty"`
	// M lists numbers of features, and D dimensions of generated points.
	M []int `json:"m,omitempty"`
	D []int `json:"d,omitempty"`
	// Features lists kinds of features: "relu", "indicator", in a sweep also "tanh"
	// and "fourier" and, in one of given
	// data, "columns" for m of their own columns.
	Features []string `json:"features,omitempty"`
	// Function is the target on generated points, one of those in Functions.
	Function string `json:"function,omitempty"`
	// Precision is the format that a sweep's routes work in.
	Precision verify.Precision `json:"precision,omitempty"`
	// DataSHA256 identifies the numbers of the data that are used. New sets it.
	DataSHA256 string `json:"data_sha256,omitempty"`
}

// Description names a study and says what it does.
type Description struct{ Name, Summary string }

// definition is one study.
type definition struct {
	Description
	// takes names the settings that apply, besides Quick and Seeds.
	takes string
	// full and quick hold the defaults.
	full, quick Settings
	// prepare, if not nil, finishes the settings and returns the data to use.
	prepare func(*Settings, *Data) (*Data, error)
	design  func(Settings, *Data) design
}

// paperSamples is the n of Ma, Wu and E.
const paperSamples = 500

var bothKinds = []string{"relu", "indicator"}

var definitions = []definition{
	{
		Description: Description{"martin", "Martin: what the Gram matrix costs PCA, kernel PCA and the SVM"},
		full:        Settings{Seeds: 20}, quick: Settings{Seeds: 3}, design: martin,
	},
	{
		Description: Description{"deterioration", "Ma, Wu and E, Figures 2–5: gradient flow on random features, and their theorems"},
		takes:       "n test-rows d features function",
		full:        Settings{Seeds: 5, N: paperSamples, TestRows: 2000, D: []int{10}, Features: bothKinds, Function: "one"},
		quick:       Settings{Seeds: 3, N: 80, TestRows: 300, D: []int{10}, Features: bothKinds, Function: "one"},
		prepare:     preparePaper, design: deterioration,
	},
	{
		Description: Description{"mnist", "their Figure 1: gradient descent washes out double descent on MNIST"},
		takes:       "n test-rows m data",
		full:        Settings{Seeds: 5, N: paperSamples, TestRows: 5000}, quick: Settings{Seeds: 3, N: 100, TestRows: 200},
		prepare: prepareMNIST, design: mnist,
	},
	{
		Description: Description{"spectrum", "their Figures 6 and 7: spectra of the Gram matrix, kernel matrix and operator"},
		takes:       "n d",
		full:        Settings{Seeds: 3, N: paperSamples, D: []int{10}}, quick: Settings{Seeds: 3, N: 100, D: []int{10}},
		prepare: preparePaper, design: spectrum,
	},
	{
		Description: Description{"sweep", "your own grid across m ≈ n: condition number, test error and correct digits"},
		takes:       "n test-rows m d features function precision data",
		full:        Settings{Seeds: 5, N: 200, TestRows: 1000, D: []int{10}, Features: []string{"relu"}, Function: "one", Precision: verify.Float64},
		quick:       Settings{Seeds: 3, N: 60, TestRows: 200, D: []int{10}, Features: []string{"relu"}, Function: "one", Precision: verify.Float64},
		prepare:     prepareSweep, design: sweep,
	},
}

// List describes the studies.
func List() []Description {
	list := make([]Description, len(definitions))
	for i, d := range definitions {
		list[i] = d.Description
	}
	return list
}

func definitionOf(name string) (definition, error) {
	var names []string
	for _, d := range definitions {
		if d.Name == name {
			return d, nil
		}
		names = append(names, d.Name)
	}
	return definition{}, fmt.Errorf("there is no study %q; choose from %s", name, strings.Join(names, ", "))
}

// checkTaken refuses the settings that the study, or its data, have no use for.
func (d definition) checkTaken(s Settings, data *Data) error {
	for _, field := range []struct {
		name             string
		given, generated bool
	}{
		{"n", s.N != 0, false}, {"test-rows", s.TestRows != 0, false}, {"m", len(s.M) > 0, false}, {"d", len(s.D) > 0, true},
		{"features", len(s.Features) > 0, false}, {"function", s.Function != "", true},
		{"precision", s.Precision != "", false}, {"data", data != nil, false},
	} {
		if field.given && !slices.Contains(strings.Fields(d.takes), field.name) {
			return fmt.Errorf("the study %s takes no %s; leave it out", d.Name, field.name)
		}
		if field.given && field.generated && data != nil {
			return fmt.Errorf("%s is about generated points, and data were given; leave it out", field.name)
		}
	}
	return nil
}

// withDefaults fills in s, and puts its lists in order so that equal grids have equal settings.
func (d definition) withDefaults(s Settings) Settings {
	usual := d.full
	if s.Quick {
		usual = d.quick
	}
	s.Seeds, s.N, s.TestRows = cmp.Or(s.Seeds, usual.Seeds), cmp.Or(s.N, usual.N), cmp.Or(s.TestRows, usual.TestRows)
	s.Function, s.Precision, s.DataSHA256 = cmp.Or(s.Function, usual.Function), cmp.Or(s.Precision, usual.Precision), ""
	s.M, s.D, s.Features = orderedSet(s.M, nil), orderedSet(s.D, usual.D), orderedSet(s.Features, usual.Features)
	slices.Reverse(s.Features) // the papers' ReLU comes first
	return s
}

// orderedSet returns the distinct items, or the usual ones if there are none, in order.
func orderedSet[T cmp.Ordered](items, usual []T) []T {
	if len(items) == 0 {
		items = usual
	}
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// The limits keep a plan, and the points of a cell, within memory.
const (
	maxCells    = 1_000_000
	maxSamples  = 10_000
	maxTestRows = 100_000
	maxWidth    = 10_000_000
	maxDim      = 1000
)

func checkRange(name string, least, most int, values ...int) error {
	for _, value := range values {
		if value < least || value > most {
			return fmt.Errorf("%s must be from %d to %d, not %d", name, least, most, value)
		}
	}
	return nil
}

func (s Settings) check(data *Data) error {
	for _, kind := range s.Features {
		smooth := s.Name == "sweep" && (kind == "tanh" || kind == "fourier")
		if !slices.Contains(bothKinds, kind) && !smooth && (kind != ownColumns || data == nil) {
			return fmt.Errorf("there are no %q features; choose relu or indicator, tanh or fourier in a sweep, "+
				"or columns in a sweep of your data", kind)
		}
	}
	switch {
	case s.Function != "" && targetFunctions[s.Function] == nil:
		return fmt.Errorf("there is no function %q; choose from %s", s.Function, strings.Join(Functions(), ", "))
	case s.Precision != "" && s.Precision != verify.Float64 && s.Precision != verify.Float32:
		return fmt.Errorf("the routes work in float64 or float32, not %q", s.Precision)
	case float64(s.Seeds)*float64(max(len(s.M), 1)*max(len(s.D), 1)*max(len(s.Features), 1)) > maxCells:
		return fmt.Errorf("the grid has more than %d cells; use fewer seeds or values", maxCells)
	}
	return cmp.Or(
		checkRange("seeds", 1, 10_000, s.Seeds), checkRange("n", 1, maxSamples, cmp.Or(s.N, 1)),
		checkRange("test-rows", 1, maxTestRows, cmp.Or(s.TestRows, 1)), checkRange("m", 1, maxWidth, s.M...), checkRange("d", 2, maxDim, s.D...),
	)
}

// preparePaper checks the size of an experiment of Ma, Wu and E on the sphere.
func preparePaper(s *Settings, _ *Data) (*Data, error) {
	if len(s.D) > 1 {
		return nil, fmt.Errorf("the study %s takes one d; sweep takes several", s.Name)
	}
	return nil, cmp.Or(checkRange("n", 20, 2000, s.N), checkRange("d", 3, 50, s.D...))
}

// widths returns the distinct whole numbers that are nearest to these percentages of n.
func widths(n int, percentages ...int) []int {
	list := make([]int, len(percentages))
	for i, percent := range percentages {
		list[i] = max((n*percent+50)/100, 1)
	}
	return orderedSet(list, nil)
}
