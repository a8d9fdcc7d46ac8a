// Package sums holds the exact sums over the rows of a table. Singular values, right
// vectors, coefficients and their statistics depend on the rows through these alone.
// Nothing is rounded, so sums that are added in any order are the same.
package sums

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// ErrNoRows is the error of whatever cannot be done without the rows.
var ErrNoRows = errors.New("that needs the rows, and one pass keeps only their sums")

// mostRows keeps a count of rows exact in float64.
const mostRows = 1 << 53

// Layout describes a table of columns X and targets Y.
type Layout struct {
	Rows    int `json:"rows"`
	Cols    int `json:"columns"`
	Targets int `json:"targets"`
	// Names and TargetNames are nil, or have one for each.
	Names       []string `json:"column_names,omitempty"`
	TargetNames []string `json:"target_names,omitempty"`
	// Format is the one that X was stored in, or "" for float64.
	Format machine.Format `json:"precision,omitempty"`
}

// order is that of the matrix of products.
func (l Layout) order() int { return 1 + l.Cols + l.Targets }

// Sums are those of one table. They are immutable.
type Sums struct {
	Layout
	// Products is AᵀA for A = [1 X Y], with radius 0. So its first row has the number of
	// rows and the sum of each column.
	Products *linalg.Matrix
}

// Of sums the finite rows of x and y, which have the layout. y is nil if there are no targets.
func Of(ctx context.Context, l Layout, x, y *mat.Dense) (*Sums, error) {
	if l.Format == machine.Float64 {
		l.Format = ""
	}
	// The exact form of more rows than this would outgrow the cache, and save no time.
	const blockRows = 4096
	block := mat.NewDense(min(l.Rows, blockRows), l.order(), nil)
	var products *linalg.Matrix
	for from := 0; from < l.Rows && ctx.Err() == nil; from += blockRows {
		rows := min(blockRows, l.Rows-from)
		for i := range rows {
			row := block.RawRowView(i)
			row[0] = 1
			copy(row[1:], x.RawRowView(from+i))
			if y != nil {
				copy(row[1+l.Cols:], y.RawRowView(from+i))
			}
		}
		part := linalg.FloatGram(ctx, block.Slice(0, rows, 0, l.order()).(*mat.Dense))
		if products != nil {
			part = linalg.Add(products, part)
		}
		products = part
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &Sums{l, products}, nil
}

// Add returns the sums of the rows of both tables, which must have the same columns.
func (s *Sums) Add(t *Sums) (*Sums, error) {
	switch {
	case s.Cols != t.Cols || s.Targets != t.Targets:
		return nil, fmt.Errorf("there are %d columns and %d targets, after %d and %d; all parts need the same",
			t.Cols, t.Targets, s.Cols, s.Targets)
	case t.Rows > mostRows-s.Rows:
		return nil, errors.New("there are more than 2⁵³ rows")
	}
	l := s.Layout
	l.Rows += t.Rows
	if t.Format != s.Format {
		l.Format = ""
	}
	var err error
	if l.Names, err = commonNames("column", s.Names, t.Names); err != nil {
		return nil, err
	}
	if l.TargetNames, err = commonNames("target", s.TargetNames, t.TargetNames); err != nil {
		return nil, err
	}
	return &Sums{l, linalg.Add(s.Products, t.Products)}, nil
}

// commonNames lets a table without names go with any other.
func commonNames(noun string, first, second []string) ([]string, error) {
	if first == nil {
		return second, nil
	}
	for j, name := range second {
		if name != first[j] {
			return nil, fmt.Errorf("%s %d is %q, after %q; all parts need the same columns in the same order",
				noun, j+1, name, first[j])
		}
	}
	return first, nil
}

// pick returns the products of the listed columns of A.
func (s *Sums) pick(columns []int) *linalg.Matrix { return s.Products.Pick(columns).T().Pick(columns) }

func span(from, to int) (list []int) {
	for j := from; j < to; j++ {
		list = append(list, j)
	}
	return list
}

// Keep returns the products of the table that has only the listed columns of X.
func (s *Sums) Keep(columns []int) *linalg.Matrix {
	kept := []int{0}
	for _, j := range columns {
		kept = append(kept, 1+j)
	}
	return s.pick(slices.Concat(kept, span(1+s.Cols, s.order())))
}

// OfTargets returns the sums of the table Y alone.
func (s *Sums) OfTargets() *Sums {
	return &Sums{Layout{Rows: s.Rows, Cols: s.Targets, Names: s.TargetNames}, s.Keep(nil)}
}

// Total is the sum of column j of X, and Squares that of its squares.
func (s *Sums) Total(j int) precision.Ball   { return s.Products.At(0, 1+j) }
func (s *Sums) Squares(j int) precision.Ball { return s.Products.At(1+j, 1+j) }

// Gram returns XᵀX, or that of the centred columns: (n·XᵀX − ttᵀ)/n for their totals t.
func (s *Sums) Gram(ctx context.Context, centered bool) exact.Matrix {
	gram := s.pick(span(1, 1+s.Cols))
	if !centered {
		return exact.Matrix{Numerators: gram, Denominator: big.NewInt(1)}
	}
	n := big.NewInt(int64(s.Rows))
	totals := s.Products.Rows(0, 1).T().Rows(1, 1+s.Cols).T()
	return exact.Matrix{
		Numerators: linalg.Sub(exact.Times(gram, n), linalg.Gram(ctx, totals, linalg.Exact)), Denominator: n,
	}
}

// Scatter returns n·Σx² − (Σx)² for column j of X, exactly: n² times its variance.
func (s *Sums) Scatter(j int) precision.Ball {
	const bits = 4 * mostExp // more than any sum spans, and so any product of two
	n, total := precision.FromInt64(int64(s.Rows)), s.Total(j)
	return n.Mul(s.Squares(j), bits).Sub(total.Square(bits), bits)
}
