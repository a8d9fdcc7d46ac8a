package check_test

import (
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"io/fs"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/verify/check"
)

// stored returns the certificates of version 1, by name. They must hold for ever, so they are never rewritten.
func stored(t testing.TB) map[string]string {
	paths, _ := filepath.Glob("testdata/v1/*.cert")
	if len(paths) == 0 {
		t.Fatal("there are no stored certificates")
	}
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[strings.TrimSuffix(filepath.Base(path), ".cert")] = string(text)
	}
	return texts
}

func TestStoredCertificatesHold(t *testing.T) {
	for name, text := range stored(t) {
		if err := verdict(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheExampleOfTheDocsHolds(t *testing.T) {
	page, err := os.ReadFile("../../docs/certificate.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(strings.ReplaceAll(string(page), "\r", ""), "```\ntruedigits certificate")
	example, _, _ = strings.Cut(example, "```")
	if err := verdict("truedigits certificate" + example); err != nil {
		t.Error(err)
	}
}

// The singular values are 10, 5, 5 and 0.
var decomposition = []string{
	"set problem svd",
	"input a 5 4 1\n6 8 0 0\n0 0 5 0\n0 0 0 5\n0 0 0 0\n0 0 0 0",
	"witness vectors 4 4 1\n3 4 0 0\n0 0 1 0\n0 0 0 1\n-4 3 0 0",
	"witness null 1 4 1\n-4 3 0 0",
	"claim groups 3\n1 30.0\n2 30.0\n1 30.0",
	"claim rank 1\n3",
	"claim values 4\n10 1e-30 10.001 3.9\n5 1e-30\n5 0\n0 0 0.01 2.9",
	"set cluster 1.5e-8",
	"result right 2 4 1\n3 4 0 0\n1 0 3e8 0",
	"claim right 2\n1 1 1 28.0\n2 2 3 3.0",
}

// The optimum has w = 1 and b = −1, and the last point is capped.
var optimum = []string{
	"set problem svm", "set kernel linear", "set cost 4", "set positive-weight 1/2",
	"input a 3 1 1\n0\n2\n1", "input labels 3 1 1\n-1\n1\n1", "input weights 3 1 4\n4\n4\n1",
	"witness beta 1 3 4\n-3 1 2", "witness bias 1 1 1\n-1",
	"claim alpha 3\n0.75 0\n0.25 0\n0.5 0", "claim bias 1\n-1 0", "claim objective 1\n-1 0", "claim weights 1\n1 0",
}

var fit = []string{
	"set problem lstsq", "set intercept yes", "input a 2 1 1\n0\n1", "input b 2 1 1\n1\n3",
	"witness inverse 2 2 1\n1 -1\n-1 2", "witness solution 1 2 1\n1 2", "claim rank 1\n2", "claim coef 2\n1 0\n2 0",
}

// The eigenvalues are 1 and 0, and the witness is as skewed as is allowed.
var skewed = []string{
	"set problem eig", "set triangle lower", "input a 2 2 1\n0 0\n0 1", "witness vectors 2 2 1\na 7\na -7",
	"claim groups 1\n2 0.0", "claim values 2\n0 2\n0 1.9",
}

// The values are 2, 1 and 0. The witness mixes the first two, so projecting on it finds too little of the result.
var mixed = []string{
	"set problem svd", "input a 3 3 1\n2 0 0\n0 1 0\n0 0 0", "witness vectors 3 3 1\n1 1 0\n1 -1 0\n0 0 1",
	"claim groups 2\n2 0.0\n1 0.0", "claim values 3\n2 2\n2 2\n0 0",
	"set cluster 0", "result left 1 3 1\n0 1 3e8", "claim left 1\n3 3 3 2.5",
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		name     string
		records  []string
		old, new string
		why      string
	}{
		{"a changed input with its new hash", decomposition, "6 8 0 0", "c 10 0 0", "enclosure 1 of values"},
		{"a changed input that gains rank", decomposition, "0 0 0 0\n0 0 0 0", "0 0 0 0\n1 0 0 0", "not a null vector"},
		{"a changed denominator", decomposition, "input a 5 4 1", "input a 5 4 2", "enclosure 1 of values"},
		{
			"a vector with fewer digits than claimed", decomposition,
			"3 4 0 0\n0 0 1 0", "3p30 4p30 1 0\n0 0 1 0", "vector 1 is not proved",
		},
		{
			"a shifted enclosure", decomposition,
			"5 1e-30", "5.000000000000000000000000000002 1e-30", "enclosure 2 of values",
		},
		{"a negative radius", decomposition, "5 1e-30", "5 -1e-30", "enclosure 2 of values"},
		{"a negative singular value", decomposition, "\n5 0", "\n-5 0", "enclosure 3 of values"},
		{
			"a missing enclosure", decomposition,
			"claim values 4\n10 1e-30 10.001 3.9", "claim values 3", "has 3 enclosures",
		},
		{"a rank too low", decomposition, "rank 1\n3", "rank 1\n2", "not 2"},
		{"a rank too high", decomposition, "rank 1\n3", "rank 1\n4", "not 4"},
		{"a rank without its null vector", decomposition, "witness null 1 4 1\n-4 3 0 0", "note", "from 3 to 4"},
		{"a repeated null vector", decomposition, "null 1 4 1", "null 2 4 1\n-8 6 0 0", "does not end later"},
		{
			"a null vector that is zero", decomposition,
			"null 1 4 1\n-4 3 0 0", "null 1 4 1\n0 0 0 0", "does not end later",
		},
		{"a repeated vector in a group", decomposition, "0 0 0 1\n-4", "0 0 -1 0\n-4", "far from orthogonal"},
		{
			"a repeated vector in two groups", decomposition,
			"1\n-4 3 0 0\nwitness null", "1\n0 0 0 1\nwitness null", "not proved to lie below",
		},
		{"a missing vector", decomposition, "4 4 1\n3 4 0 0", "3 4 1", "has 3 rows, not 4"},
		{"a vector that is zero", decomposition, "4 4 1\n3 4 0 0", "4 4 1\n0 0 0 0", "vector 1 is zero"},
		{
			"a vector in no group", decomposition,
			"groups 3\n1 30.0\n2 30.0\n1 30.0", "groups 2\n1 30.0\n2 30.0", "have 3 vectors",
		},
		{
			"a repeated value split in two", decomposition,
			"groups 3\n1 30.0\n2 30.0", "groups 4\n1 30.0\n1 0.0\n1 0.0", "to lie below",
		},
		{
			"swapped enclosures", decomposition,
			"10 1e-30 10.001 3.9\n5 1e-30", "5 1e-30\n10 1e-30", "enclosure 1 of values",
		},
		{"swapped vectors of the result", decomposition, "3 4 0 0\n1 0 3e8 0", "1 0 3e8 0\n3 4 0 0", "right vector 1"},
		{"a swapped problem", decomposition, "problem svd", "problem pca", "not proved"},
		{"too many digits of a value", decomposition, "10.001 3.9", "10.001 4.0", "result 1 of values"},
		{"too many digits of a zero", decomposition, "0.01 2.9", "0.01 3.0", "result 4 of values"},
		{"too many digits of a vector", decomposition, "2 2 3 3.0", "2 2 3 3.1", "right vector 2"},
		{"a cluster that is too wide", decomposition, "2 2 3 3.0", "2 1 3 3.0", "too far apart"},
		{"a cluster that splits a group", decomposition, "2 2 3 3.0", "2 2 2 3.0", "whole groups"},
		{"two vectors for one value", decomposition, "1 1 1 28.0", "2 2 3 0.0", "no value of its own"},
		{
			"a claim that nothing proves", decomposition,
			"set cluster", "claim logdet 1\n0 0\nset cluster", "has no part",
		},
		{"a setting that nothing reads", decomposition, "set cluster", "set ridge 5\nset cluster", "has no part"},
		{"a narrowed enclosure", skewed, "0 2\n", "0 0.999\n", "enclosure 1 of values"},
		{"too many digits of a null vector", mixed, "3 3 3 2.5", "3 3 3 3.1", "left vector 3"},
		{"no claim", decomposition, "problem svd", "problem none", "no claim"},

		{"another cost", optimum, "cost 4", "cost 5", "point 3"},
		{"an α above its bound", optimum, "cost 4", "cost 3", "α 3 is not proved feasible"},
		{"the weight of the other class", optimum, "positive-weight", "negative-weight", "point 3"},
		{"another weight of a point", optimum, "4\n4\n1", "4\n4\n2", "point 3"},
		{"a changed label", optimum, "-1\n1\n1", "-1\n1\n-1", "α 3 is not proved feasible"},
		{"a label that is no class", optimum, "-1\n1\n1", "-1\n2\n1", "not ±1"},
		{"an α that does not balance", optimum, "-3 1 2", "-4 1 2", "do not sum"},
		{"a support vector beyond the margin", optimum, "bias 1 1 1\n-1", "bias 1 1 1\n-2", "point 1"},
		{"another kernel", optimum, "kernel linear", "kernel poly\nset gamma 1\nset coef0 0\nset degree 2", "KKT"},
		{
			"a kernel that may be indefinite", optimum,
			"kernel linear", "kernel poly\nset gamma 1\nset coef0 -1\nset degree 1", "semidefinite",
		},
		{
			"swapped claims", optimum,
			"bias 1\n-1 0\nclaim objective 1\n-1 0\nclaim weights",
			"weights 1\n-1 0\nclaim objective 1\n-1 0\nclaim bias", "of bias",
		},

		{"a dropped intercept", fit, "set intercept yes", "note", "has 2 rows, not 1"},
		{"an unsaid ridge", fit, "set intercept", "set ridge 1/100\nset intercept", "enclosure 1 of coef"},
		{"a negative ridge", fit, "set intercept", "set ridge -1/100\nset intercept", "not positive"},
		{"a negative weight", fit, "claim rank", "input weights 2 1 1\n1\n-1\nclaim rank", "negative"},
		{"a singular design", fit, "input a 2 1 1\n0", "input a 2 1 1\n1", "too far from an inverse"},
		{
			"an enclosure narrower than the witness", fit,
			"solution 1 2 1\n1 2", "solution 1 2 1p99\n1p99 10000000000000000000000001", "of coef",
		},
		{"a wrong rank of a design", fit, "rank 1\n2", "rank 1\n1", "not 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if err := verdict(sealed(c.records...)); err != nil {
				t.Fatalf("before the change: %v", err)
			}
			text := strings.Join(c.records, "\n")
			if !strings.Contains(text, c.old) {
				t.Fatalf("there is no %q", c.old)
			}
			err := verdict(sealed(records(strings.Replace(text, c.old, c.new, 1))...))
			if !errors.Is(err, check.ErrRefused) || !strings.Contains(err.Error(), c.why) {
				t.Errorf("got %v, want a refusal with %q", err, c.why)
			}
		})
	}
}

// records splits a text before each keyword, and drops what sealed adds.
func records(text string) (list []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		switch keyword, _, _ := strings.Cut(line, " "); keyword {
		case "truedigits", "sha256", "end":
		case "note", "uncertified", "set", "input", "witness", "result", "claim":
			list = append(list, line)
		default:
			if list != nil {
				list[len(list)-1] += "\n" + line
			}
		}
	}
	return list
}

// With a class weight, a bound is the float64 nearest to the product only if the certificate says so.
func TestBoundsAreRoundedAsFloat64Does(t *testing.T) {
	for _, weight := range []*big.Rat{
		big.NewRat(1, 3), big.NewRat(1, 10), big.NewRat(1<<53+1, 1<<54), big.NewRat(1<<53+3, 1<<54),
		big.NewRat(1<<54-1, 1<<55),
		new(big.Rat).Mul(big.NewRat(5, 2), new(big.Rat).SetFloat64(math.SmallestNonzeroFloat64)),
	} {
		nearest, _ := weight.Float64()
		bound := new(big.Rat).SetFloat64(nearest)
		capped := []string{ // two equal points of either class
			"set problem svm", "set kernel linear", "set cost 1", "input a 2 1 1\n0\n0", "input labels 2 1 1\n-1\n1",
			"set negative-weight " + weight.String(), "set positive-weight " + weight.String(),
			fmt.Sprintf("witness beta 1 2 %x\n-%x %[2]x", bound.Denom(), bound.Num()), "witness bias 1 1 1\n0",
			claim("alpha", "0 1", "0 1"), claim("bias", "0 1"), claim("objective", "0 2"), claim("weights", "0 1"),
		}
		if err := verdict(sealed(append(capped, "set products binary64")...)); err != nil {
			t.Errorf("%v: %v", weight, err)
		}
		if err := verdict(sealed(capped...)); !errors.Is(err, check.ErrRefused) {
			t.Errorf("%v, not rounded: %v", weight, err)
		}
	}
}

func TestAChangedInputLacksItsHash(t *testing.T) {
	// The change leaves every claim true.
	err := verdict(strings.Replace(sealed(decomposition...), "0 0 0 5", "0 0 0 -5", 1))
	if !errors.Is(err, check.ErrRefused) || !strings.Contains(err.Error(), "hash") {
		t.Errorf("got %v", err)
	}
}

// An enclosure that truedigits wrote is refused once it shrinks to a point beside its middle, or
// moves by more than its width.
func TestStoredEnclosuresCannotBeNarrowedOrShifted(t *testing.T) {
	tried := 0
	for name, text := range stored(t) {
		c, err := check.Read(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		for _, array := range []string{"values", "x", "inverse", "coef", "alpha", "bias", "objective", "weights"} {
			for _, line := range c.Claims[array] {
				mid, rad := line[0], line[1]
				if rad == "0" || mid == "0" {
					continue
				}
				for _, changed := range [][2]string{{shifted(mid, rad, 1), "0"}, {shifted(mid, rad, 15), rad}} {
					line[0], line[1] = changed[0], changed[1]
					if err := c.Check(nil); !errors.Is(err, check.ErrRefused) {
						t.Errorf("%s: %s ± %s in place of %s ± %s gave %v", name, line[0], line[1], mid, rad, err)
					}
					tried++
				}
				line[0], line[1] = mid, rad
			}
		}
	}
	if tried < 20 {
		t.Errorf("only %d enclosures were tried", tried)
	}
}

// shifted adds so many sevenths of the radius to the midpoint.
func shifted(mid, rad string, sevenths int64) string {
	x, _ := new(big.Rat).SetString(mid)
	r, _ := new(big.Rat).SetString(rad)
	return x.Add(x, r.Mul(r, big.NewRat(sevenths, 7))).RatString()
}

func TestMalformedFiles(t *testing.T) {
	good := sealed(fit...)
	for why, text := range map[string]string{
		"the first line":      strings.Replace(good, "certificate 1", "certificate 2", 1),
		"cut off":             strings.TrimSuffix(good, "end\n"),
		"more after":          good + good,
		"twice":               strings.Replace(good, "claim rank", "claim coef", 1),
		"starts no record":    strings.Replace(good, "claim rank", "proof rank", 1),
		"not positive":        strings.Replace(good, "inverse 2 2 1", "inverse 2 2 -1", 1),
		"hexadecimal":         strings.Replace(good, "1 -1", "1 1p99999999999", 1),
		"is not a number":     strings.Replace(good, "2 0\n", "2 1e999999999\n", 1),
		"has 3 fields":        strings.Replace(good, "2 0\n", "2 0 2\n", 1),
		"number of digits":    strings.Replace(good, "2 0\n", "2 0 3 99999999.0\n", 1),
		"cannot be":           strings.Replace(good, "intercept yes", "intercept no", 1),
		"problem \"svm2\" is": strings.Replace(good, "lstsq", "svm2", 1),
	} {
		if err := verdict(text); !errors.Is(err, check.ErrMalformed) || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want an error with %q", err, why)
		}
	}
}

// endless is a file that never ends, and counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	for k := range p {
		p[k] = "0\n"[(e.read+k)%2]
	}
	e.read += len(p)
	return len(p), nil
}

func TestAHugeDeclaredSizeIsRefusedAtOnce(t *testing.T) {
	for _, start := range []string{
		"",
		"truedigits certificate 1\ninput a 999999999 999999999 1\n",
		"truedigits certificate 1\ninput a 99999999999999999999 1 1\n",
		"truedigits certificate 1\nclaim values 99999999999\n",
	} {
		var before, after runtime.MemStats
		rest := &endless{}
		runtime.ReadMemStats(&before)
		_, err := check.Read(io.MultiReader(strings.NewReader(start), rest))
		runtime.ReadMemStats(&after)
		bytes := after.TotalAlloc - before.TotalAlloc
		if !errors.Is(err, check.ErrMalformed) || rest.read > 1<<13 || bytes > 1<<20 {
			t.Errorf("%q gave %v, after reading %d bytes and allocating %d", start, err, rest.read, bytes)
		}
	}
	err := verdict("truedigits certificate 1\nclaim values 999999999\n0 0\nend\n")
	if !errors.Is(err, check.ErrMalformed) {
		t.Errorf("got %v", err)
	}
}

func FuzzCheck(f *testing.F) {
	for _, text := range stored(f) {
		f.Add(text)
	}
	for _, list := range [][]string{decomposition, optimum, fit} {
		f.Add(sealed(list...))
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Sealing it again lets a changed input reach the theorems.
		for _, text := range []string{text, sealed(records(text)...)} {
			err := verdict(text)
			if err != nil && !errors.Is(err, check.ErrMalformed) && !errors.Is(err, check.ErrRefused) {
				t.Errorf("an error of no kind: %v", err)
			}
		}
	})
}

func TestTheCheckerStandsAlone(t *testing.T) {
	const module = "github.com/truedigits/truedigits/"
	checked := 0
	for _, folder := range []string{"precision", "linalg", "verify"} {
		err := filepath.WalkDir(filepath.Join("..", "..", folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			isChecker := file.Name.Name == "check"
			if isChecker {
				checked++
				wantNoFloats(t, path)
			}
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				host, _, _ := strings.Cut(imported, "/")
				foreign := strings.Contains(host, ".") || slices.Contains([]string{"math", "unsafe", "C"}, imported)
				if isChecker && foreign || imported == module+"verify/check" && file.Name.Name != "certifytest" {
					t.Errorf("%s imports %s", path, imported)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if checked == 0 {
		t.Error("the checker's files were not found")
	}
}

func wantNoFloats(t *testing.T, path string) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var words scanner.Scanner
	words.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
	for _, kind, word := words.Scan(); kind != token.EOF; _, kind, word = words.Scan() {
		if kind == token.FLOAT || kind == token.IDENT && strings.Contains(strings.ToLower(word), "float") {
			t.Errorf("%s has %s", path, word)
		}
	}
}
