package trajectory

import (
	"context"
	"math"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

// Coefficients is a list of vectors. Those that are not zero are the rows of one
// matrix, each scaled by its own power of two, so that all keep their precision.
type Coefficients struct {
	length, bits int
	rows         []int // of each vector in the matrix; −1 for a zero vector
	exps         []int
	block        func(ctx context.Context, cols span) *linalg.Matrix // nil if all are zero
}

// normalized scales the rows that are neither nil nor zero, and stacks them.
func normalized(vectors []*linalg.Matrix, length, bits int) (Coefficients, *linalg.Matrix) {
	c := Coefficients{length: length, bits: bits, rows: make([]int, len(vectors)), exps: make([]int, len(vectors))}
	var parts []*linalg.Matrix
	for k, v := range vectors {
		c.rows[k] = -1
		if v == nil || v.IsZero() {
			continue
		}
		if norm := v.Norm(); !norm.IsInf() {
			c.exps[k] = norm.Exp()
		}
		c.rows[k] = len(parts)
		parts = append(parts, v.Scale(-c.exps[k]).Round(bits))
	}
	if parts == nil {
		return c, nil
	}
	return c, linalg.Stack(parts...)
}

// widened lets each vector that is not zero move by its slack, in the 2-norm.
func (c Coefficients) widened(slack []precision.Bound) Coefficients {
	var total precision.Bound
	for k, r := range slack {
		total = total.Add(r.Scale(-c.exps[k]))
	}
	if block := c.block; !total.IsZero() {
		c.block = func(ctx context.Context, cols span) *linalg.Matrix { return block(ctx, cols).Widen(total) }
	}
	return c
}

// FromRows returns the vectors to the given bits. A nil one stands for zero.
func FromRows(rows []*linalg.Matrix, length, bits int) Coefficients {
	c, scaled := normalized(rows, length, bits)
	if scaled != nil {
		c.block = func(_ context.Context, cols span) *linalg.Matrix { return cols.colsOf(scaled) }
	}
	return c
}

// Vectors encloses each vector, as a row.
func (c Coefficients) Vectors(ctx context.Context) []*linalg.Matrix {
	var all *linalg.Matrix
	if c.block != nil {
		all = c.block(ctx, span{0, c.length})
	}
	vectors := make([]*linalg.Matrix, len(c.rows))
	for k, row := range c.rows {
		if row < 0 {
			vectors[k] = zeros(1, c.length)
		} else {
			vectors[k] = all.Rows(row, row+1).Scale(c.exps[k])
		}
	}
	return vectors
}

// Norm encloses the 2-norm of a row.
func Norm(row *linalg.Matrix) precision.Ball {
	mid := row.Mid()
	return linalg.RowDots(mid, mid)[0].Sqrt(128).Widen(row.Radius())
}

// Scores says how each of a list of vectors a does on a sample.
type Scores struct {
	// Errors encloses the mean squared residual, and Outputs the mean square of Φa.
	Errors, Outputs []precision.Ball
	// FeatureRMS and FeatureMax estimate the size of Φ's entries. They are
	// zero if all the vectors are.
	FeatureRMS, FeatureMax precision.Bound
}

// passRows is how many rows' predictions are held at a time. Tests lower it.
var passRows = 1 << 14

// Score applies the vectors to a sample with one target. progress is told the fraction that is done.
func (c Coefficients) Score(ctx context.Context, s Sample, progress func(float64)) (Scores, error) {
	prec := uint(3 * c.bits)
	scores := Scores{Errors: make([]precision.Ball, len(c.rows)), Outputs: make([]precision.Ball, len(c.rows))}
	// For the numerators p of the predictions: the midpoint's pᵀp and pᵀY, and the radius.
	squares, crosses := make([]precision.Ball, len(c.rows)), make([]precision.Ball, len(c.rows))
	var radius precision.Bound
	var size entrySize
	for from := 0; from < s.X.Rows && c.block != nil; from += passRows {
		rows := span{from, min(from+passRows, s.X.Rows)}
		p := c.predict(ctx, s.X, rows, func(block *linalg.Matrix) {
			progress(size.add(block) / float64(s.X.Rows) / float64(s.X.Cols))
		})
		if err := ctx.Err(); err != nil {
			return scores, err
		}
		mid := p.Mid()
		cross := linalg.Mul(ctx, mid, rows.rowsOf(s.Y.Numerators), linalg.Exact)
		for i, square := range linalg.RowDots(mid, mid) {
			squares[i], crosses[i] = squares[i].Add(square, prec), crosses[i].Add(cross.At(i, 0), prec)
		}
		radius = radius.Add(p.Radius())
	}
	// In units of the targets' numerators, a prediction is p·scale.
	xScale, targets := reciprocal(s.X.denominator, prec), dot(s.Y.Numerators, s.Y.Numerators)
	for k, i := range c.rows {
		var output precision.Ball
		residual := targets
		if i >= 0 {
			scale := xScale.Mul(precision.FromInt(s.Y.Denominator, c.exps[k]), prec)
			output = squares[i].Mul(scale.Square(prec), prec)
			residual = residual.Add(output, prec).Sub(crosses[i].Mul(scale, prec).Scale(1), prec)
			slack := radius.Mul(scale.MaxAbs())
			output, residual = widenSquare(output, slack), widenSquare(residual, slack)
		}
		scores.Errors[k], scores.Outputs[k] = s.perRow(residual, uint(c.bits)), s.perRow(output, uint(c.bits))
	}
	scores.FeatureMax = size.largest.Mul(xScale.MaxAbs())
	scores.FeatureRMS = size.squares.Div(precision.BoundOf(max(size.count, 1))).Sqrt().Mul(xScale.MaxAbs())
	return scores, ctx.Err()
}

// widenSquare turns ‖v‖² into a ball that holds ‖v + e‖² for all ‖e‖ ≤ r.
func widenSquare(square precision.Ball, r precision.Bound) precision.Ball {
	return square.Widen(square.MaxAbs().Sqrt().Scale(1).Add(r).Mul(r))
}

// predict multiplies the scaled vectors with some rows of x's numerators, and
// shows seen each block of those. The result has a row for each vector, and is
// nil if ctx is cancelled.
func (c Coefficients) predict(ctx context.Context, x Design, rows span, seen func(*linalg.Matrix)) *linalg.Matrix {
	var sum *linalg.Matrix
	for cols := range x.allCols().split(min(256, blockEntries/4)) {
		a := c.block(ctx, cols)
		var parts []*linalg.Matrix
		for part := range rows.split(cols.size()) {
			block := x.block(part, cols)
			if ctx.Err() != nil {
				return nil
			}
			seen(block)
			parts = append(parts, linalg.Mul(ctx, block, a.T(), c.bits))
		}
		sum = accumulate(sum, linalg.Stack(parts...).T())
	}
	return sum
}

// ApproxOutputs returns Φa for each vector a, in float64.
func (c Coefficients) ApproxOutputs(ctx context.Context, x Design) ([][]float64, error) {
	var p *linalg.Matrix
	if c.block != nil {
		p = c.predict(ctx, x, x.allRows(), func(*linalg.Matrix) {})
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	outputs := make([][]float64, len(c.rows))
	for k, i := range c.rows {
		outputs[k] = make([]float64, x.Rows)
		if i >= 0 {
			scale := reciprocal(x.denominator, 64).Scale(c.exps[k])
			outputs[k] = p.Rows(i, i+1).ScaleRows([]precision.Ball{scale}, 128).ApproxFloats().RawRowView(0)
		}
	}
	return outputs, nil
}

// entrySize gathers estimates of the size of a matrix's entries.
type entrySize struct {
	squares, largest precision.Bound
	count            float64
}

// add takes in a block, and returns the number of entries so far.
func (e *entrySize) add(block *linalg.Matrix) float64 {
	rows, cols := block.Dims()
	e.count += float64(rows * cols)
	if block.IsZero() {
		return e.count
	}
	floats, exp := leadingSlice(block)
	var squares, largest float64
	for _, x := range floats.RawMatrix().Data {
		squares += x * x
		largest = max(largest, math.Abs(x))
	}
	e.squares = e.squares.Add(precision.BoundOf(squares).Scale(2 * exp))
	e.largest = e.largest.Max(precision.BoundOf(largest).Scale(exp))
	return e.count
}
