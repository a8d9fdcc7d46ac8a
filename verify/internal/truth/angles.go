package truth

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

const (
	// angleBits resolves sines down to 10⁻³⁰ in vectors of any length.
	angleBits = 120
	// exactBits keeps a difference of products of such numbers exact enough.
	exactBits = 5 * angleBits
)

// frame holds the true vectors of one side, as rows. On the long side of an SVD
// it stops before the values that may be zero.
type frame struct {
	rows     *linalg.Matrix    // midpoints, to angleBits
	rounding precision.Bound   // the error of that
	proved   []precision.Bound // the error of each vector before it
	squares  []precision.Ball
}

func (d *Decomposition) frame(ctx context.Context, side Side) *frame {
	f := &d.frames[side]
	f.once.Do(func() {
		count := len(d.Values)
		if wide := d.Source.Rows < d.Source.Cols; !d.Symmetric && wide == (side == Right) {
			for count > 0 && (d.Values[count-1].Sign() == 0 || !d.Resolved[count-1]) {
				count--
			}
		}
		basis := d.Vectors(ctx, side, count)
		rows := basis.Vectors.T().Mid().Round(angleBits)
		f.frame = &frame{rows.Mid(), rows.Radius(), basis.Errors, linalg.RowDots(rows.Mid(), rows.Mid())}
	})
	return f.frame
}

// error bounds the 2-norm of the error of the rows of g. A vector's proved error
// is that of its whole group, so it counts once for each group.
func (f *frame) error(groups []linalg.Group, g linalg.Group) precision.Bound {
	var squares precision.Bound
	for _, part := range groups {
		if g.From <= part.From && part.From < g.To {
			squares = squares.Add(f.proved[part.From].Mul(f.proved[part.From]))
		}
	}
	return squares.Sqrt().Add(f.rounding)
}

// Angles compares some vectors with the true ones. A sine that the reference is
// too weak to give has an infinite radius.
type Angles struct {
	// Sines are to the subspace of each value's group, and ClusterSines to that of its cluster.
	Sines, ClusterSines []precision.Ball
	// Lengths are the 2-norms of the vectors.
	Lengths []precision.Ball
}

// Angles measures the first count columns of x, which must be finite.
func (d *Decomposition) Angles(ctx context.Context, side Side, x *mat.Dense, count int, clusters []linalg.Group) Angles {
	rows, exps := scaledRows(x, count)
	c := comparison{Decomposition: d, frame: d.frame(ctx, side), x: rows.Mid(), xRounding: rows.Radius()}
	c.xSquares = linalg.RowDots(c.x, c.x)
	paired := min(count, len(c.proved))
	c.dots = linalg.RowDots(c.x.Rows(0, paired), c.rows.Rows(0, paired))

	var a Angles
	isGroup := map[linalg.Group]bool{}
	for _, g := range d.Groups {
		a.Sines, isGroup[g] = append(a.Sines, c.sines(ctx, g)...), true
	}
	for _, g := range clusters {
		if isGroup[g] {
			a.ClusterSines = append(a.ClusterSines, a.Sines[min(g.From, count):min(g.To, count)]...)
		} else {
			a.ClusterSines = append(a.ClusterSines, c.sines(ctx, g)...)
		}
	}
	for j, square := range c.xSquares {
		a.Lengths = append(a.Lengths, square.Sqrt(angleBits).Widen(c.xRounding).Scale(exps[j]))
	}
	return a
}

// scaledRows returns columns of x as rows, each divided by 2^exp to about unit size.
func scaledRows(x *mat.Dense, count int) (rows *linalg.Matrix, exps []int) {
	length, _ := x.Dims()
	scaled := mat.DenseCopyOf(x.Slice(0, length, 0, count).T())
	exps = make([]int, count)
	for j := range exps {
		row := scaled.RawRowView(j)
		largest := 0.0
		for _, v := range row {
			largest = max(largest, math.Abs(v))
		}
		if _, exp := math.Frexp(largest); exp > 2 || exp < -12 {
			for k := range row {
				row[k] = math.Ldexp(row[k], -exp)
			}
			exps[j] = exp
		}
	}
	rows = linalg.FromFloats(scaled, angleBits+4)
	for _, exp := range exps {
		if exp > 0 { // scaling down may have rounded a subnormal entry
			return rows.Widen(precision.Pow2(-1000)), exps
		}
	}
	return rows, exps
}

type comparison struct {
	*Decomposition
	*frame
	x         *linalg.Matrix // the vectors to measure, as rows
	xRounding precision.Bound
	xSquares  []precision.Ball
	dots      []precision.Ball // of each with its true vector
}

// sines encloses the sine of the angle between each vector of g and g's true subspace.
func (c comparison) sines(ctx context.Context, g linalg.Group) []precision.Ball {
	count, length := c.x.Dims()
	if g.From >= count {
		return nil
	}
	var sines []precision.Ball
	outside, err := c.outside(ctx, g, min(g.To, count), length)
	for k, square := range outside {
		sine := precision.FromInt64(1) // a zero vector points nowhere
		if total := c.xSquares[g.From+k]; !total.IsZero() {
			sine = square.Div(total, angleBits).Sqrt(angleBits)
			sine = sine.Widen(err.Add(c.xRounding.Scale(1).Div(total.MinAbs().SqrtDown())))
		}
		if !sine.Rad().Less(precision.Pow2(-10)) {
			sine = sine.Widen(precision.Infinite())
		}
		sines = append(sines, sine)
	}
	return sines
}

// outside returns the squared length of the part of each vector of g, up to end,
// that lies outside the midpoints' subspace, and the sine's error from using that.
func (c comparison) outside(ctx context.Context, g linalg.Group, end, length int) ([]precision.Ball, precision.Bound) {
	squares := make([]precision.Ball, end-g.From)
	known := len(c.proved)
	switch {
	case g.To-g.From == length: // the whole space
		return squares, precision.Bound{}
	case g.From == known && c.Values[known].IsZero(): // the complement of the range
		inRange := linalg.Mul(ctx, c.x.Rows(g.From, end), c.rows.T(), angleBits+8)
		return c.squaredRows(inRange, g, c.error(c.Groups, linalg.Group{To: known}))
	case g.To > known:
		return squares, precision.Infinite()
	case g.To-g.From == 1:
		j := g.From
		inside := c.dots[j].Square(exactBits).Div(c.squares[j], exactBits)
		squares[0] = c.xSquares[j].Sub(inside, exactBits)
		return squares, c.proved[j].Add(c.rounding).Scale(1)
	}
	x, q := c.x.Rows(g.From, end), c.rows.Rows(g.From, g.To)
	rest := linalg.Sub(x, linalg.Mul(ctx, linalg.Mul(ctx, x, q.T(), angleBits+8), q, angleBits+8))
	err := c.error(c.Groups, g) // QᵀQ is within 2·err + err² of the true projector
	return c.squaredRows(rest, g, err.Scale(1).Add(err.Mul(err)))
}

// squaredRows returns the squared norms of the midpoint's rows, and err plus
// what the radius can add to a sine of g.
func (c comparison) squaredRows(parts *linalg.Matrix, g linalg.Group, err precision.Bound) ([]precision.Ball, precision.Bound) {
	squares := linalg.RowDots(parts.Mid(), parts.Mid())
	shortest := precision.Infinite()
	for _, total := range c.xSquares[g.From:][:len(squares)] {
		if !total.IsZero() {
			shortest = shortest.Min(total.MinAbs())
		}
	}
	return squares, err.Add(parts.Radius().Div(shortest.SqrtDown()))
}
