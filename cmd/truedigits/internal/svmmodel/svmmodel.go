// Package svmmodel reads the model files that LIBSVM's svm-train writes, for
// C-SVC with a built-in kernel.
package svmmodel

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// Model is f(x) = Σ Coefficients[k]·K(Vectors[k], x) − Rho, which is positive for Labels[0].
type Model struct {
	// Kernel is "linear", "poly", "rbf" or "sigmoid". Parameters that it lacks are 0.
	Kernel       string
	Gamma, Coef0 float64
	Degree       int
	Labels       [2]string
	Rho          float64
	Coefficients []float64
	Vectors      *mat.Dense
}

// ErrNotModel is the error for a file that does not begin as a model does.
var ErrNotModel = errors.New("not a LIBSVM model")

// kernels maps LIBSVM's names to ours, and lists the header lines that each needs.
var kernels = map[string]struct {
	name  string
	needs []string
}{
	"linear":     {"linear", nil},
	"polynomial": {"poly", []string{"gamma", "coef0", "degree"}},
	"rbf":        {"rbf", []string{"gamma"}},
	"sigmoid":    {"sigmoid", []string{"gamma", "coef0"}},
}

// Data describes the training data, which bound the memory that a model takes.
type Data struct {
	Points, Features int
	// ZeroBased says that their indices start at 0. A model that has the index 0 says so itself.
	ZeroBased bool
}

// ReadPairs reads a model of any number of classes, as the model of each pair of them in LIBSVM's order:
// the first label against each later one, then the second, and so on. An error names the line.
func ReadPairs(ctx context.Context, source io.Reader, data Data) ([]*Model, error) {
	buffered := bufio.NewReader(source)
	if start, _ := buffered.Peek(len("svm_type")); string(start) != "svm_type" {
		return nil, ErrNotModel
	}
	r := &reader{
		lines: bufio.NewScanner(buffered), seen: map[string]bool{},
		points: data.Points, features: data.Features, usesZero: data.ZeroBased,
	}
	r.lines.Buffer(nil, 1<<20+128*data.Features)
	r.lines.Split(wholeLines)
	for number := 1; ; number++ {
		if !r.lines.Scan() {
			if err := r.lines.Err(); err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			return r.finish()
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := r.line(strings.Fields(r.lines.Text())); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
}

// wholeLines refuses a last line without its end, which may have lost digits.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	if atEOF && len(data) > 0 && !slices.Contains(data, '\n') {
		return 0, nil, errors.New("it does not end with a line feed, so the file may be cut short; " +
			"save the model again, or add one if it is whole")
	}
	return bufio.ScanLines(data, atEOF)
}

type reader struct {
	Model            // the kernel, which all pairs share
	lines            *bufio.Scanner
	points, features int
	seen             map[string]bool // the header's keys
	needs            []string
	total, classes   int
	labels           []string
	rhos             []float64 // of each pair
	counts           []float64 // of each class's vectors, which come class by class
	// coefficients has, for each vector, one against each of the other classes.
	coefficients [][]float64
	// entries has features + 1 for each vector, because indices may start at 0 or at 1.
	entries             []float64
	usesZero, usesFinal bool
}

func (r *reader) line(fields []string) error {
	switch {
	case len(fields) == 0:
		return nil
	case r.seen["SV"]:
		return r.vector(fields)
	case r.seen[fields[0]]:
		return fmt.Errorf("%s is given twice", fields[0])
	}
	r.seen[fields[0]] = true
	return r.header(fields[0], fields[1:])
}

func (r *reader) header(key string, values []string) (err error) {
	value := strings.Join(values, " ")
	switch key {
	case "svm_type":
		if value != "c_svc" && value != "nu_svc" { // whose solution is saved as that of some C
			return fmt.Errorf("the type is %.30q, but only c_svc and nu_svc can be audited; train with -s 0 or -s 1", value)
		}
	case "kernel_type":
		k, ok := kernels[value]
		if r.Kernel, r.needs = k.name, k.needs; !ok {
			return fmt.Errorf("the kernel is %.30q, not linear, polynomial, rbf or sigmoid", value)
		}
	case "nr_class":
		if r.classes, err = strconv.Atoi(value); err != nil || r.classes < 2 || r.classes > r.points {
			return fmt.Errorf("the model has %.30q classes, but needs from two to the %d of the points", value,
				r.points)
		}
	case "label":
		r.labels = values
	case "gamma":
		r.Gamma, err = finite(value)
	case "coef0":
		r.Coef0, err = finite(value)
	case "rho":
		r.rhos, err = allFinite(values)
	case "nr_sv":
		r.counts, err = allFinite(values)
	case "degree":
		if r.Degree, err = strconv.Atoi(value); err != nil || r.Degree < 1 {
			return fmt.Errorf("the degree %.30q is not a positive whole number", value)
		}
	case "total_sv":
		if r.total, err = strconv.Atoi(value); err != nil || r.total < 1 || r.total > r.points {
			return fmt.Errorf("total_sv is %.30q, but the data have %d points; was it trained on them?", value,
				r.points)
		}
	case "SV":
		return r.checkHeader(value)
	case "probA", "probB": // they do not change f
	default:
		return fmt.Errorf("%.30q is no part of a model's header", key)
	}
	return err
}

func (r *reader) checkHeader(afterSV string) error {
	if afterSV != "" {
		return errors.New("SV must stand alone on its line")
	}
	for _, key := range slices.Concat([]string{"svm_type", "kernel_type", "nr_class", "total_sv", "rho", "label"},
		r.needs) {
		if !r.seen[key] {
			return fmt.Errorf("the header ends without %s", key)
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(r.labels)))) != r.classes || len(r.labels) != r.classes {
		return fmt.Errorf("label must name %d classes", r.classes)
	}
	if pairs := r.classes * (r.classes - 1) / 2; len(r.rhos) != pairs {
		return fmt.Errorf("rho has %d numbers, but %d classes need %d", len(r.rhos), r.classes, pairs)
	}
	if r.classes == 2 { // every vector belongs to the one pair, whatever its class
		r.counts = []float64{float64(r.total), 0}
	}
	sum := 0.0
	for _, count := range r.counts {
		sum += math.Abs(math.Ceil(count))
	}
	if len(r.counts) != r.classes || sum != float64(r.total) || slices.Min(r.counts) < 0 {
		return fmt.Errorf("nr_sv must share the %d vectors among %d classes", r.total, r.classes)
	}
	return nil
}

func (r *reader) vector(fields []string) error {
	if len(r.coefficients) == r.total {
		return fmt.Errorf("there are more support vectors than the %d of total_sv", r.total)
	}
	if len(fields) < r.classes-1 {
		return fmt.Errorf("it lacks some of its %d coefficients", r.classes-1)
	}
	coefficients, err := allFinite(fields[:r.classes-1])
	if err != nil {
		return err
	}
	row, previous := make([]float64, r.features+1), -1
	for _, field := range fields[r.classes-1:] {
		text, value, _ := strings.Cut(field, ":")
		index, err := strconv.Atoi(text)
		switch {
		case err != nil || index <= previous || text == field:
			return fmt.Errorf("%.30q is not INDEX:VALUE with a rising index", field)
		case index > r.features:
			return fmt.Errorf("it has feature %d, but the data have %d; was it trained on them?", index, r.features)
		}
		if row[index], err = finite(value); err != nil {
			return err
		}
		previous = index
		r.usesZero = r.usesZero || index == 0
		r.usesFinal = r.usesFinal || index == r.features
	}
	r.coefficients = append(r.coefficients, coefficients)
	r.entries = append(r.entries, row...)
	return nil
}

func (r *reader) finish() ([]*Model, error) {
	switch {
	case !r.seen["SV"]:
		return nil, errors.New("it ends before the line SV; save the model again")
	case len(r.coefficients) < r.total:
		return nil, fmt.Errorf("it ends after %d of %d support vectors; save the model again", len(r.coefficients),
			r.total)
	case r.usesZero && r.usesFinal:
		return nil, fmt.Errorf("it has the features 0 to %d, but the data have only %[1]d; was it trained on them?",
			r.features)
	}
	var classOf []int
	for class, count := range r.counts {
		classOf = append(classOf, slices.Repeat([]int{class}, int(math.Ceil(count)))...)
	}
	var pairs []*Model
	for a := range r.classes {
		for b := a + 1; b < r.classes; b++ {
			m := r.pair(a, b, classOf)
			if m.Vectors == nil {
				return nil, fmt.Errorf("the classes %.30q and %.30q have no support vectors", m.Labels[0], m.Labels[1])
			}
			m.Rho = r.rhos[len(pairs)]
			pairs = append(pairs, m)
		}
	}
	return pairs, nil
}

// pair gathers the vectors of the classes a < b. A vector's coefficients skip its own class.
// One that supports only other pairs has the coefficient 0 here, and is kept.
func (r *reader) pair(a, b int, classOf []int) *Model {
	m := r.Model
	m.Labels = [2]string{r.labels[a], r.labels[b]}
	first := 1
	if r.usesZero {
		first = 0
	}
	var entries []float64
	for k, class := range classOf {
		switch class {
		case a:
			m.Coefficients = append(m.Coefficients, r.coefficients[k][b-1])
		case b:
			m.Coefficients = append(m.Coefficients, r.coefficients[k][a])
		default:
			continue
		}
		entries = append(entries, r.entries[k*(r.features+1)+first:][:r.features]...)
	}
	if entries != nil {
		m.Vectors = mat.NewDense(len(m.Coefficients), r.features, entries)
	}
	return &m
}

func allFinite(texts []string) (values []float64, err error) {
	values = make([]float64, len(texts))
	for i, text := range texts {
		if values[i], err = finite(text); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func finite(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) || strings.Contains(text, "_") {
		return 0, fmt.Errorf("%.30q is not a finite number", text)
	}
	return x, nil
}
