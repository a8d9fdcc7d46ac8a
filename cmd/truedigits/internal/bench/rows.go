package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A row sets one job of ours against another job, or against the clock alone.
type row struct {
	name    string
	ours    job
	against *job
	target  target
}

func (r row) answersTo(name string) bool {
	return r.name == name || strings.HasPrefix(r.name, name+"-")
}

// A job is a process to measure.
type job struct {
	label string
	// program is nil for truedigits itself.
	program peer
	// args holds strings, numbers and inputs, which stand for their files.
	args []any
	// rank, if not 0, is the rank that the audit must prove.
	rank int
}

// A sizing maps the sizes that the targets name to those that are run.
type sizing func(n int) int

func fullSize(n int) int  { return n }
func smallSize(n int) int { return 2 * int(math.Sqrt(float64(n))/2+1) }

// rowSets lists the rows, in sets that each have a file of their own.
var rowSets = []func(sizing) []row{
	referenceRows,
	cliffRows,
	quickRows,
	tallRows,
	certificateRows,
	lstsqRows,
	solveRows,
	svmRows,
	pythonRows,
}

func allRows(size sizing) (rows []row) {
	for _, set := range rowSets {
		rows = append(rows, set(size)...)
	}
	return rows
}

// referenceRows time the full reference against its peers, and on harder inputs.
func referenceRows(size sizing) []row {
	relu := func(n int) input { return input{"relu", size(n), size(n)} }
	square := func(kind string) input { return input{kind, size(500), size(500)} }
	base := svd(relu(500), 30)
	halfRank := svd(square("half-rank"), 30)
	halfRank.rank = size(500) / 2
	tall := input{"gaussian", size(100_000), size(100)}
	kpca := audit("kpca", input{"gaussian", size(500), 10}, "--kernel", "rbf")
	gp := audit("gp", input{"gaussian", size(500), 11}, "--kernel", "rbf", "--noise", "1e-6")
	product := fmt.Sprintf("%d×%[1]d product, 256 bits, one core", size(500))
	return []row{
		{"500-qd", base, &job{label: "Eigen + QD", program: eigenQD, args: []any{relu(500)}}, target{faster: 3, bytes: 400e6}},
		{"500-mpfr", base, inBits("Eigen + MPFR", eigenMPFR, 128, relu(500)), target{faster: 50, bytes: 400e6}},
		{"500-gonum", base, gonum("svd", relu(500)), target{slower: 8, bytes: 600e6}},
		{"200", svd(relu(200), 100), inBits("Eigen + MPFR", eigenMPFR, 384, relu(200)), target{faster: 40}},
		{"100", svd(relu(100), 1000), inBits("Eigen + MPFR", eigenMPFR, 3400, relu(100)), target{faster: 60}},
		{"2000", svd(relu(2000), 30), gonum("svd", relu(2000)), target{slower: 3, bytes: 4e9}},
		{"graded-spectrum", svd(square("graded-spectrum"), 30), &base, target{slower: 8}},
		{"graded-columns", svd(square("graded-columns"), 30), &base, target{slower: 8}},
		{"rank", halfRank, &base, target{slower: 8}},
		{"product", job{label: product, program: worker{}, args: []any{"product", size(500), 256}},
			inBits("arb_mat_mul", arb, 256, "product", size(500)), target{faster: 2}},
		{"80-arb", svd(relu(80), 30), inBits("Arb's certified eigenproblem of AᵀA", arb, 192, "eigen", relu(80)), target{}},
		{"80-mpmath", svd(relu(80), 30), inBits("mpmath", mpmath, 128, relu(80)), target{}},
		{"graded-80", svd(input{"graded", size(80), size(80)}, 30), nil, target{seconds: 1}},
		{"kpca-rbf", kpca, &base, target{slower: 2}},
		{"gp", gp, &kpca, target{slower: 1, bytes: 1e9}},
		{"kpca-flat", audit("kpca", input{"gaussian", size(500), 1}, "--kernel", "rbf", "--gamma", "0.01"), nil, target{}},
		{"pca", audit("pca", tall), gonum("pca", tall), target{slower: 10, bytes: 2e9}},
		{"flow", flow(size(500), size(2000), size(100)), &base, target{slower: 2, bytes: 1e9}},
		{"svm", audit("svm", input{"two-classes", size(2000), 10}, "--kernel", "rbf", "--C", "1"), nil, target{seconds: 60, bytes: 2e9}},
	}
}

func audit(command string, in input, flags ...string) job {
	j := job{label: strings.Join(append([]string{command, in.String()}, flags...), " "), args: []any{command, in, "--format", "json"}}
	for _, f := range flags {
		j.args = append(j.args, f)
	}
	return j
}

func svd(in input, digits int) job {
	return audit("svd", in, "--digits", strconv.Itoa(digits))
}

// flow follows n×n ReLU features at times spaced geometrically from 1 to 10²⁰.
func flow(n, testRows, count int) job {
	times := make([]string, count)
	for i := range times {
		times[i] = fmt.Sprintf("%.3g", math.Pow(10, 20*float64(i)/float64(count-1)))
	}
	j := audit("flow", input{"train", n, n})
	j.label += fmt.Sprintf(", %d times, %d test points", count, testRows)
	j.args = append(j.args, "--test", input{"test", testRows, n}, "--times", strings.Join(times, ","))
	return j
}

func inBits(name string, program peer, bits int, args ...any) *job {
	return &job{label: fmt.Sprintf("%s, %d bits", name, bits), program: program, args: append(args, bits)}
}

func gonum(task string, in input) *job {
	return &job{label: "gonum's float64 SVD", program: worker{}, args: []any{task, in}}
}
