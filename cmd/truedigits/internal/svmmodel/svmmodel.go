// Package svmmodel reads the model files that LIBSVM's svm-train writes, for
// two-class C-SVC with a built-in kernel.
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

// Read reads a model that was trained on so many points and features, which
// bound the memory that it takes. An error names the line.
func Read(ctx context.Context, source io.Reader, points, features int) (*Model, error) {
	buffered := bufio.NewReader(source)
	if start, _ := buffered.Peek(len("svm_type")); string(start) != "svm_type" {
		return nil, ErrNotModel
	}
	r := &reader{lines: bufio.NewScanner(buffered), points: points, features: features, seen: map[string]bool{}}
	r.lines.Buffer(nil, 1<<16+128*features)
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
		return 0, nil, errors.New("it does not end with a line feed, so the file may be cut short; save the model again, or add one if it is whole")
	}
	return bufio.ScanLines(data, atEOF)
}

type reader struct {
	Model
	lines            *bufio.Scanner
	points, features int
	seen             map[string]bool // the header's keys
	needs            []string
	total            int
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
		if value != "c_svc" {
			return fmt.Errorf("the type is %.30q, but only c_svc can be audited; train with -s 0", value)
		}
	case "kernel_type":
		k, ok := kernels[value]
		if r.Kernel, r.needs = k.name, k.needs; !ok {
			return fmt.Errorf("the kernel is %.30q, not linear, polynomial, rbf or sigmoid", value)
		}
	case "nr_class":
		if value != "2" {
			return fmt.Errorf("the model has %.30q classes; train it on two", value)
		}
	case "label":
		if len(values) != 2 || values[0] == values[1] {
			return errors.New("label must name two classes")
		}
		r.Labels = [2]string(values)
	case "gamma":
		r.Gamma, err = finite(value)
	case "coef0":
		r.Coef0, err = finite(value)
	case "rho":
		r.Rho, err = finite(value)
	case "degree":
		if r.Degree, err = strconv.Atoi(value); err != nil || r.Degree < 1 {
			return fmt.Errorf("the degree %.30q is not a positive whole number", value)
		}
	case "total_sv":
		if r.total, err = strconv.Atoi(value); err != nil || r.total < 1 || r.total > r.points {
			return fmt.Errorf("total_sv is %.30q, but the data have %d points; was it trained on them?", value, r.points)
		}
	case "SV":
		return r.checkHeader(value)
	case "nr_sv", "probA", "probB": // they do not change f
	default:
		return fmt.Errorf("%.30q is no part of a model's header", key)
	}
	return err
}

func (r *reader) checkHeader(afterSV string) error {
	if afterSV != "" {
		return errors.New("SV must stand alone on its line")
	}
	for _, key := range slices.Concat([]string{"svm_type", "kernel_type", "nr_class", "total_sv", "rho", "label"}, r.needs) {
		if !r.seen[key] {
			return fmt.Errorf("the header ends without %s", key)
		}
	}
	return nil
}

func (r *reader) vector(fields []string) error {
	if len(r.Coefficients) == r.total {
		return fmt.Errorf("there are more support vectors than the %d of total_sv", r.total)
	}
	coefficient, err := finite(fields[0])
	if err != nil {
		return err
	}
	row, previous := make([]float64, r.features+1), -1
	for _, field := range fields[1:] {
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
		previous, r.usesZero, r.usesFinal = index, r.usesZero || index == 0, r.usesFinal || index == r.features
	}
	r.Coefficients, r.entries = append(r.Coefficients, coefficient), append(r.entries, row...)
	return nil
}

func (r *reader) finish() (*Model, error) {
	switch {
	case !r.seen["SV"]:
		return nil, errors.New("it ends before the line SV; save the model again")
	case len(r.Coefficients) < r.total:
		return nil, fmt.Errorf("it ends after %d of %d support vectors; save the model again", len(r.Coefficients), r.total)
	case r.usesZero && r.usesFinal:
		return nil, fmt.Errorf("it has the features 0 to %d, but the data have only %[1]d; was it trained on them?", r.features)
	}
	first := 1
	if r.usesZero {
		first = 0
	}
	r.Vectors = mat.NewDense(r.total, r.features+1, r.entries).Slice(0, r.total, first, first+r.features).(*mat.Dense)
	return &r.Model, nil
}

func finite(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) || strings.Contains(text, "_") {
		return 0, fmt.Errorf("%.30q is not a finite number", text)
	}
	return x, nil
}
