package arrays

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Measurement is what is known of an answer.
type Measurement struct {
	// Errors has an entry for each array that the answer has.
	Errors []*ArrayErrors
	Facts  []Fact
}

// Of returns the errors of the named array, or nil if the answer lacks it.
func (m *Measurement) Of(name string) *ArrayErrors {
	for _, e := range m.Errors {
		if e.Truth.Name == name {
			return e
		}
	}
	return nil
}

// ArrayErrors compares one array with its truth.
type ArrayErrors struct {
	Truth  *Truth
	Answer input.Matrix
	// Relative has an upper bound on the relative error of each entry.
	Relative *mat.Dense
	// Worst covers the largest relative error, which is at about WorstRow and WorstCol.
	Worst              audit.Range
	WorstRow, WorstCol int

	// nearest and furthest bound the distance of each entry from the truth.
	nearest, furthest *mat.Dense
}

// mostParts is how many errors an array gives the evidence. A longer one gives the
// worst of each band of rows.
const mostParts = 2000

// Compare measures an answer. The evidence lacks a backward error.
func (s *Set) Compare(ctx context.Context, a Answer) (*Measurement, audit.Evidence) {
	m, e := &Measurement{}, audit.Evidence{Backward: math.NaN(), Part: "entry"}
	for _, t := range s.Truths {
		answer, has := a[t.Name]
		if !has {
			if !t.Optional {
				e.Missing = append(e.Missing, t.Name)
			}
			continue
		}
		errs, parts := t.compare(ctx, answer)
		m.Errors = append(m.Errors, errs)
		e.Errors = append(e.Errors, parts...)
		rows, cols := t.Dims()
		e.Parts += rows * cols
	}
	return m, e
}

// place is an entry with its relative error.
type place struct {
	row, col int
	size     audit.Range
}

// cover makes p cover q too, and moves to q if that may be worse.
func (p *place) cover(q place) {
	if p.size.High.Less(q.size.High) {
		p.row, p.col = q.row, q.col
	}
	p.size = p.size.Max(q.size)
}

func (t *Truth) compare(ctx context.Context, answer input.Matrix) (*ArrayErrors, []audit.Error) {
	t.prepare()
	rows, cols := t.Dims()
	blank := func() *mat.Dense { return mat.NewDense(rows, cols, nil) }
	e := &ArrayErrors{Truth: t, Answer: answer, Relative: blank(), nearest: blank(), furthest: blank()}
	height := (rows-1)/mostParts + 1
	bands := make([]place, (rows-1)/height+1)
	const entryCost = 100
	parallel.Each(len(bands), entryCost*height*cols, func(band int) {
		bands[band].row = band * height
		for i := band * height; i < min(band*height+height, rows) && ctx.Err() == nil; i++ {
			for j := range cols {
				entry := t.ErrorOf(answer, i, j)
				e.Relative.Set(i, j, entry.Relative.High.Float64())
				e.nearest.Set(i, j, floatBelow(entry.Distance.Low))
				e.furthest.Set(i, j, entry.Distance.High.Float64())
				bands[band].cover(place{i, j, entry.Relative})
			}
		}
	})
	var worst place
	parts := make([]audit.Error, len(bands))
	for band, p := range bands {
		worst.cover(p)
		parts[band] = audit.Error{Name: fmt.Sprint(t.Name, band), Entry: t.EntryName(p.row, p.col), Size: p.size}
	}
	e.Worst = worst.size
	e.WorstRow, e.WorstCol = worst.row, worst.col
	return e, parts
}

// floatBelow is at most x. Only a Bound in float64's normal range converts exactly.
func floatBelow(x precision.Bound) float64 {
	f := x.Float64()
	if f <= 0x1p-1022 {
		return 0
	}
	return min(f, math.MaxFloat64)
}

// EntryName is "logdet", "entry 3 of x" or "entry (3, 7) of C".
func (t *Truth) EntryName(i, j int) string {
	switch rows, cols := t.Dims(); {
	case rows*cols == 1:
		return t.Name
	case cols == 1:
		return fmt.Sprintf("entry %d of %s", i+1, t.Name)
	}
	return fmt.Sprintf("entry (%d, %d) of %s", i+1, j+1, t.Name)
}

// Distance estimates how far an entry is from the truth.
func (e *ArrayErrors) Distance(i, j int) float64 { return e.furthest.At(i, j) }

// Normwise estimates the relative error in the Frobenius norm.
func (e *ArrayErrors) Normwise() float64 {
	rows, cols := e.Truth.Dims()
	size := mat.Norm(mat.NewDense(rows, cols, e.Truth.real.high), 2)
	if e.Truth.Imag != nil {
		size = math.Hypot(size, mat.Norm(mat.NewDense(rows, cols, e.Truth.imag.high), 2))
	}
	distance := mat.Norm(e.furthest, 2)
	if distance == 0 {
		return 0
	}
	return distance / size
}

// Scaled is the errors of an array over a yardstick for each entry.
type Scaled struct {
	// Largest covers the largest quotient, which is at about Row and Col.
	Largest  audit.Range
	Row, Col int
	// Typical estimates the median, over the rows, of a row's largest quotient.
	Typical float64
}

// Against divides each entry's distance from the truth by its yardstick, which must
// not be negative and is taken as exact. One that is not finite says nothing: a step on
// the way to it may have overflowed, however small it is itself.
func (e *ArrayErrors) Against(yardstick func(i, j int) float64) Scaled {
	rows, cols := e.Truth.Dims()
	worst := make([]place, rows)
	const entryCost = 60
	parallel.Each(rows, entryCost*cols, func(i int) {
		worst[i].row = i
		for j := range cols {
			unit := yardstick(i, j)
			distance := audit.Range{Low: precision.BoundOf(e.nearest.At(i, j)), High: precision.BoundOf(e.furthest.At(i, j))}
			units := audit.Anything()
			if machine.IsFinite(unit) {
				units = audit.Exactly(unit)
			}
			worst[i].cover(place{i, j, distance.Over(units)})
		}
	})
	var all place
	sizes := make([]float64, rows)
	for i, p := range worst {
		all.cover(p)
		sizes[i] = p.size.High.Float64()
	}
	slices.Sort(sizes)
	return Scaled{Largest: all.size, Row: all.row, Col: all.col, Typical: sizes[rows/2]}
}

// Grid cuts the array into at most side×side blocks, and returns the largest relative
// error of each.
func (e *ArrayErrors) Grid(side int) *mat.Dense {
	rows, cols := e.Truth.Dims()
	height, width := min(rows, side), min(cols, side)
	grid := mat.NewDense(height, width, nil)
	for i := range rows {
		blocks := grid.RawRowView(i * height / rows)
		for j, x := range e.Relative.RawRowView(i) {
			blocks[j*width/cols] = max(blocks[j*width/cols], x)
		}
	}
	return grid
}
