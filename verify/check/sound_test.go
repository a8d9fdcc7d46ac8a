package check_test

// The theorems, where they are tight. The truth is known, the witness is coarse, and a
// claim that is false by a hair must be refused although the same claim, loosened, holds.

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/truedigits/truedigits/verify/check"
)

// sealed makes a certificate of some records, with the hash of their input.
func sealed(records ...string) string {
	hash := sha256.New()
	for _, record := range records {
		if strings.HasPrefix(record, "input ") {
			fmt.Fprintln(hash, record)
		}
	}
	return fmt.Sprintf("truedigits certificate 1\n%s\nsha256 %x\nend\n", strings.Join(records, "\n"), hash.Sum(nil))
}

func verdict(text string) error {
	c, err := check.Read(strings.NewReader(text))
	if err != nil {
		return err
	}
	return c.Check(nil)
}

// matrix spells rows, rounded to multiples of 2⁻²⁰.
func matrix(name string, rows ...[]float64) string {
	text := fmt.Sprintf("%s %d %d 1p20", name, len(rows), len(rows[0]))
	for _, row := range rows {
		var fields []string
		for _, x := range row {
			fields = append(fields, strconv.FormatInt(int64(math.Round(x*0x1p20)), 16))
		}
		text += "\n" + strings.Join(fields, " ")
	}
	return text
}

func claim(name string, lines ...string) string {
	return fmt.Sprintf("claim %s %d\n%s", name, len(lines), strings.Join(lines, "\n"))
}

// loose encloses the truths very widely.
func loose(truths ...float64) (lines []string) {
	for _, x := range truths {
		lines = append(lines, fmt.Sprint(x, " 1000"))
	}
	return lines
}

// missing is loose, but with an enclosure that just misses one truth.
func missing(rng *rand.Rand, truths ...float64) []string {
	lines, k := loose(truths...), rng.IntN(len(truths))
	lines[k] = fmt.Sprint(truths[k]+float64(2*rng.IntN(2)-1)*1000.000001, " 1000")
	return lines
}

// noisy adds to each entry a multiple of 2⁻²⁰ of about the size.
func noisy(rng *rand.Rand, size float64, rows ...[]float64) (changed [][]float64) {
	for _, row := range rows {
		row = slices.Clone(row)
		for j := range row {
			row[j] = math.Round((row[j]+size*rng.NormFloat64()*float64(rng.IntN(2)))*0x1p20) * 0x1p-20
		}
		changed = append(changed, row)
	}
	return changed
}

func diagonal(rows, cols int, entry func(i int) float64) (m [][]float64) {
	for i := range rows {
		m = append(m, make([]float64, cols))
		if i < cols {
			m[i][i] = entry(i)
		}
	}
	return m
}

func identity(n int) [][]float64 { return diagonal(n, n, func(int) float64 { return 1 }) }

// forWitnesses takes pairs of certificates that differ in one claim. The false one must
// be refused, and that only counts where the true one holds, as it often must.
func forWitnesses(t *testing.T, quick int, pair func(rng *rand.Rand, noise float64) (honest, lying string)) {
	factor, _ := strconv.Atoi(os.Getenv("TRUEDIGITS_SOAK"))
	count, held := quick*max(factor, 1), 0
	for seed := range count {
		rng := rand.New(rand.NewPCG(uint64(seed), 19))
		honest, lying := pair(rng, math.Pow(2, -1-6*rng.Float64()))
		if err := verdict(lying); !errors.Is(err, check.ErrRefused) {
			t.Fatalf("seed %d: a false claim gave %v:\n%s", seed, err, lying)
		}
		if verdict(honest) == nil {
			held++
		}
	}
	if held < count/4 {
		t.Errorf("only %d of %d true claims held", held, count)
	}
	t.Logf("%d cases", count)
}

// diagonalProblem has coordinate axes as its true vectors.
type diagonalProblem struct {
	records    []string
	values     []float64
	ends       []int // of the groups
	rows, cols int
}

func newDiagonalProblem(rng *rand.Rand, noise float64, problem string) diagonalProblem {
	n := 2 + rng.IntN(3)
	p := diagonalProblem{rows: n, cols: n, records: []string{"set problem " + problem}}
	lowest := 0
	if problem == "eig" {
		lowest = -3
		p.records = append(p.records, "set triangle lower")
	} else {
		p.rows += rng.IntN(2)
	}
	for range n {
		p.values = append(p.values, float64(lowest+rng.IntN(7)))
	}
	slices.Sort(p.values)
	slices.Reverse(p.values)
	var groups []string
	for from, j := 0, 1; j <= n; j++ {
		if j == n || p.values[j] != p.values[j-1] && rng.IntN(4) > 0 {
			groups, p.ends = append(groups, fmt.Sprint(j-from, " 0.0")), append(p.ends, j)
			from = j
		}
	}
	if rng.IntN(2) == 0 {
		p.rows, p.cols = p.cols, p.rows
	}
	p.records = append(p.records, claim("groups", groups...),
		matrix("input a", diagonal(p.rows, p.cols, func(i int) float64 { return p.values[i] })...),
		matrix("witness vectors", noisy(rng, noise/2, identity(n)...)...))
	return p
}

func (p diagonalProblem) with(more ...string) string {
	return sealed(slices.Concat(p.records, more)...)
}

func TestPropertyValuesAreEnclosed(t *testing.T) {
	forWitnesses(t, 1000, func(rng *rand.Rand, noise float64) (string, string) {
		p := newDiagonalProblem(rng, noise, []string{"svd", "eig"}[rng.IntN(2)])
		return p.with(claim("values", loose(p.values...)...)), p.with(claim("values", missing(rng, p.values...)...))
	})
}

func TestPropertyAnglesAreBounded(t *testing.T) {
	forWitnesses(t, 1500, func(rng *rand.Rand, noise float64) (string, string) {
		p := newDiagonalProblem(rng, noise/4, "svd")
		side, length := "right", p.cols
		if rng.IntN(2) == 0 {
			side, length = "left", p.rows
		}
		n, group := len(p.values), rng.IntN(len(p.ends))
		from, to := append([]int{0}, p.ends...)[group], p.ends[group]
		var values []string
		for _, x := range p.values {
			values = append(values, fmt.Sprint(x, " ", max(x-0.01, 0.9)))
		}
		x := noisy(rng, noise/2, identity(length)[from])[0]
		end := to
		if to == n && p.values[n-1] == 0 { // the rest of the long side belongs to it
			end = length
		}
		var outside, all float64
		for i, entry := range x {
			all += entry * entry
			if i < from || i >= end {
				outside += entry * entry
			}
		}
		with := func(values []string, digits float64) string {
			return p.with(claim("values", values...), "set cluster 1", matrix("result "+side, x),
				claim(side, fmt.Sprintf("%d %d %d %.1f", from+1, from+1, to, digits)))
		}
		if outside == 0 { // no claim on this angle is false
			return with(values, 0.1), with(missing(rng, p.values...), 0.1)
		}
		return with(values, 0.1), with(values, math.Floor(-5*math.Log10(outside/all)+1.001)/10)
	})
}

func TestPropertyStandardisingIsAllowedFor(t *testing.T) {
	// The columns have the cosine 7/25, so at the length √50 the values are 8 and 6.
	data := matrix("input a", []float64{11, 7}, []float64{9, -7}, []float64{10, 24}, []float64{10, -24})
	forWitnesses(t, 100, func(rng *rand.Rand, noise float64) (string, string) {
		records := []string{
			"set problem pca", "set standardize 50", data, claim("groups", "1 0.0", "1 0.0"),
			matrix("witness scales", noisy(rng, noise/50, []float64{5, 0.2})...),
			matrix("witness vectors", []float64{1, 1}, []float64{1, -1}),
		}
		return sealed(append(records, claim("values", loose(8, 6)...))...),
			sealed(append(records, claim("values", missing(rng, 8, 6)...))...)
	})
}

func TestPropertySolutionsAreEnclosed(t *testing.T) {
	column := func(name string, entries ...float64) string {
		return matrix(name, slices.Collect(slices.Chunk(entries, 1))...)
	}
	square := matrix("input a", []float64{2, 1}, []float64{0, 1})
	problems := []struct {
		records            []string
		claimed, inverted  string
		inverse            [][]float64
		solution, expected []float64
	}{
		{
			[]string{"set problem solve", square, column("input b", 5, 3)}, "x", "inverse",
			[][]float64{{0.5, -0.5}, {0, 1}}, []float64{1, 3}, []float64{1, 3},
		},
		{ // H = [4 2; 2 3] and AᵀWy = (10, 7)
			[]string{
				"set problem lstsq", "set intercept yes", "set ridge 1",
				column("input a", 0, 1), column("input b", 1.5, 3.5), column("input weights", 2, 2),
			},
			"coef", "inverse", [][]float64{{0.375, -0.25}, {-0.25, 0.5}}, []float64{2, 1}, []float64{2, 1},
		},
		{
			[]string{"set problem lstsq", matrix("input a", []float64{3, 4}), column("input b", 25)},
			"coef", "row-inverse", [][]float64{{0.04}}, []float64{1}, []float64{3, 4},
		},
		{ // H + NᵀN = 2I
			[]string{
				"set problem lstsq", matrix("input a", []float64{1, 1}), column("input b", 4),
				matrix("witness null", []float64{-1, 1}),
			},
			"coef", "inverse", [][]float64{{0.5, 0}, {0, 0.5}}, []float64{2, 2}, []float64{2, 2},
		},
	}
	forWitnesses(t, 400, func(rng *rand.Rand, noise float64) (string, string) {
		p := problems[rng.IntN(len(problems))]
		records := slices.Clip(append(slices.Clone(p.records),
			matrix("witness "+p.inverted, noisy(rng, noise*p.inverse[0][0], p.inverse...)...),
			matrix("witness solution", noisy(rng, noise, p.solution)...)))
		return sealed(append(records, claim(p.claimed, loose(p.expected...)...))...),
			sealed(append(records, claim(p.claimed, missing(rng, p.expected...)...))...)
	})
}

func TestPropertyOptimaAreEnclosed(t *testing.T) {
	// With the first two points on the margin, w = 1 and b = −1. The third is just beyond it.
	truths := map[string][]float64{"alpha": {0.5, 0.5, 0}, "bias": {-1}, "objective": {-0.5}, "weights": {1}}
	names := []string{"alpha", "bias", "objective", "weights"}
	forWitnesses(t, 600, func(rng *rand.Rand, noise float64) (string, string) {
		beta := append(noisy(rng, noise/8, []float64{-0.5, 0.5})[0], 0)
		with := func(third float64, lie string) string {
			records := []string{
				"set problem svm", "set kernel linear", "set cost 10",
				matrix("input a", []float64{0}, []float64{2}, []float64{third}),
				matrix("input labels", []float64{-1}, []float64{1}, []float64{1}),
				matrix("witness beta", beta), matrix("witness bias", noisy(rng, noise/8, []float64{-1})...),
				matrix("witness inverse", []float64{0.25, -0.25, 1}, []float64{-0.25, 0.25, 0}, []float64{1, 0, 0}),
			}
			for _, name := range names {
				lines := loose(truths[name]...)
				if name == lie {
					lines = missing(rng, truths[name]...)
				}
				if name == "alpha" && lie == "support" { // the third point is inside the margin, so its α is not 0
					lines[2] = "0 0"
				}
				records = append(records, claim(name, lines...))
			}
			return sealed(records...)
		}
		if rng.IntN(3) == 0 {
			return with(3, ""), with(2-0x1p-20, "support")
		}
		return with(3, ""), with(3, names[rng.IntN(len(names))])
	})
}
