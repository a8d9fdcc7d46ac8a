package audit

// The true answer as named arrays, for saving.

import (
	"context"
	"errors"
	"fmt"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

// Array is a scalar, vector or matrix of a reference.
type Array struct {
	Name string
	// Shape has no, one or two lengths.
	Shape []int
	// Entry encloses an entry, and Imag its imaginary part unless it is nil. A vector
	// is one column. Both are safe for concurrent use.
	Entry, Imag func(i, j int) precision.Ball
	// Negligible is a size below which an entry that may be zero is rounded to 0.
	Negligible precision.Bound
	// Caveat, if not "", is a warning about the array: "3 of its vectors are not told apart".
	Caveat string
}

// Dims returns the shape of the array as a matrix.
func (a Array) Dims() (rows, cols int) {
	shape := append(append([]int{}, a.Shape...), 1, 1)
	return shape[0], shape[1]
}

// Round returns the entries row by row, rounded to the nearest float64, and counts
// those whose enclosure holds a rounding boundary.
func (a Array) Round(ctx context.Context) (rounded []float64, undecided int) {
	rows, cols := a.Dims()
	rounded = make([]float64, rows*cols)
	undecidedIn := make([]int, rows)
	const entryCost = 1000
	parallel.Each(rows, entryCost*cols, func(i int) {
		for j := 0; j < cols && ctx.Err() == nil; j++ {
			x := a.Entry(i, j)
			nearest, decided := x.RoundsTo()
			if x.Sign() == 0 && x.Rad().Less(a.Negligible) {
				nearest = 0
			}
			rounded[i*cols+j] = nearest
			if !decided {
				undecidedIn[i]++
			}
		}
	})
	for _, count := range undecidedIn {
		undecided += count
	}
	return rounded, undecided
}

// FullReference returns the reference with all the digits asked for. After a quick
// audit it proves that first.
func (o *Outcome[A, M]) FullReference(ctx context.Context) (Reference[A, M], error) {
	if o.Reference == nil {
		return nil, errors.New("the reference was not proved")
	}
	if !o.Quick {
		return o.Reference, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	job := o.job.fresh(o.answers())
	job.Quick = false
	reference, err := o.problem.Prove(ctx, job)
	if err != nil {
		return nil, fmt.Errorf("it takes the full proof, which a quick audit leaves out: %w", err)
	}
	return reference, nil
}
