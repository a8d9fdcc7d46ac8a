package truth

import (
	"context"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
)

// leastAngleBits resolves sines down to 10⁻³⁰ in vectors of any length.
const leastAngleBits = 120

// Subspace is the span of the true vectors From ≤ j < To, which must be whole groups.
// On the long side of an SVD, a To beyond the values takes in all that no value has.
type Subspace = linalg.Group

// Angles compares some vectors with true subspaces.
type Angles struct {
	// Sines has a list for each list of subspaces. A sine that the reference is too weak
	// to give is anything from 0 to 1.
	Sines [][]audit.Range
	// Lengths are the 2-norms of the vectors.
	Lengths []precision.Ball
}

// AnySine is the range of a sine of which nothing is known.
func AnySine() audit.Range { return audit.Range{High: precision.Pow2(0)} }

// frame holds the true vectors of one side, as rows. On the long side of an SVD
// it stops before the values that may be zero.
type frame struct {
	bits     int
	rows     *linalg.Matrix    // midpoints, to so many bits
	rounding precision.Bound   // the error of that
	proved   []precision.Bound // the error of each vector before it
	squares  []precision.Ball
}

func (d *Decomposition) frame(ctx context.Context, side Side) *frame {
	return d.frames[side].get(ctx, func() *frame { return d.newFrame(ctx, side, leastAngleBits) })
}

func (d *Decomposition) newFrame(ctx context.Context, side Side, bits int) *frame {
	count := len(d.Values)
	if wide := d.Source.Rows < d.Source.Cols; !d.Symmetric && wide == (side == Right) {
		for count > 0 && (d.Values[count-1].Sign() == 0 || !d.Resolved[count-1]) {
			count--
		}
	}
	basis := d.Vectors(ctx, side, count)
	rows := basis.Vectors.T().Mid().Round(bits)
	return &frame{bits, rows.Mid(), rows.Radius(), basis.Errors, linalg.RowDots(rows.Mid(), rows.Mid())}
}

// error bounds the 2-norm of the error of the rows of s. A vector's proved error
// is that of its whole group, so it counts once for each group.
func (f *frame) error(groups []linalg.Group, s Subspace) precision.Bound {
	var squares precision.Bound
	for _, g := range groups {
		if s.From <= g.From && g.From < s.To {
			squares = squares.Add(f.proved[g.From].Mul(f.proved[g.From]))
		}
	}
	return squares.Sqrt().Add(f.rounding)
}

// Angles encloses the sine of the angle between vector j of x and subspace j of each
// list, closely enough to measure one of 10^−digits.
func (d *Decomposition) Angles(ctx context.Context, side Side, x Vectors, digits int, lists ...[]Subspace) Angles {
	c := comparison{Decomposition: d}
	if bits := 4 * digits; bits > leastAngleBits {
		c.frame = d.newFrame(ctx, side, bits)
	} else {
		c.frame = d.frame(ctx, side)
	}
	rows, exps := x.unitRows(c.bits + 4)
	c.x = rows.Mid()
	c.xRounding = rows.Radius()
	c.xSquares = linalg.RowDots(c.x, c.x)

	var a Angles
	known := map[pairing]audit.Range{}
	for _, subspaces := range lists {
		c.measure(ctx, subspaces, known)
		sines := make([]audit.Range, len(subspaces))
		for j, s := range subspaces {
			sines[j] = known[pairing{j, s}]
		}
		a.Sines = append(a.Sines, sines)
	}
	for j, square := range c.xSquares {
		a.Lengths = append(a.Lengths, square.Sqrt(uint(c.bits)).Widen(c.xRounding).Scale(exps[j]))
	}
	return a
}

// pairing is a vector and the subspace that it is compared with.
type pairing struct {
	vector   int
	subspace Subspace
}

type comparison struct {
	*Decomposition
	*frame
	x         *linalg.Matrix // the vectors to measure, as rows
	xRounding precision.Bound
	xSquares  []precision.Ball
}

// measure adds the sines that are not yet known. The vectors of one subspace share their
// products, and so do all those that are compared with a single true vector.
func (c comparison) measure(ctx context.Context, subspaces []Subspace, known map[pairing]audit.Range) {
	var singles, partners, inPlanes []int
	members := map[Subspace][]int{}
	for j, s := range subspaces {
		if _, done := known[pairing{j, s}]; done {
			continue
		}
		if s.To-s.From == 1 && s.To <= len(c.proved) {
			singles = append(singles, j)
			partners = append(partners, s.From)
		} else if s.To-s.From == 2 && s.To < len(c.proved) {
			inPlanes = append(inPlanes, j)
		} else {
			members[s] = append(members[s], j)
		}
	}
	exactBits := uint(5 * c.bits) // for a difference of products that cancels
	for k, dot := range linalg.RowDots(pick(c.x, singles), pick(c.rows, partners)) {
		j, partner := singles[k], partners[k]
		inside := dot.Square(exactBits).Div(c.squares[partner], exactBits)
		err := c.proved[partner].Add(c.rounding).Scale(1)
		known[pairing{j, subspaces[j]}] = c.sine(j, c.xSquares[j].Sub(inside, exactBits), err)
	}
	c.measurePlanes(inPlanes, subspaces, known)
	for s, vectors := range members {
		squares, err := c.outside(ctx, s, vectors)
		for k, j := range vectors {
			known[pairing{j, s}] = c.sine(j, squares[k], err)
		}
	}
}

// measurePlanes does the same for all the vectors whose subspaces have two true vectors, as
// those of a complex matrix do. With the dot products p and q, and the Gram matrix
// [[a, b], [b, d]] of the two, the squared length inside is (dp² − 2bpq + aq²)/(ad − b²).
func (c comparison) measurePlanes(vectors []int, subspaces []Subspace, known map[pairing]audit.Range) {
	var firsts, seconds []int
	for _, j := range vectors {
		firsts, seconds = append(firsts, subspaces[j].From), append(seconds, subspaces[j].From+1)
	}
	x, first, second := pick(c.x, vectors), pick(c.rows, firsts), pick(c.rows, seconds)
	ps, qs, bs := linalg.RowDots(x, first), linalg.RowDots(x, second), linalg.RowDots(first, second)
	bits := uint(5 * c.bits)
	product := func(x, y, z precision.Ball) precision.Ball { return x.Mul(y, bits).Mul(z, bits) }
	for k, j := range vectors {
		a, b, d := c.squares[firsts[k]], bs[k], c.squares[seconds[k]]
		p, q := ps[k], qs[k]
		inside := product(d, p, p).Sub(product(b, p, q).Scale(1), bits).Add(product(a, q, q), bits)
		inside = inside.Div(a.Mul(d, bits).Sub(b.Square(bits), bits), bits)
		err := c.error(c.Groups, subspaces[j]).Scale(1)
		known[pairing{j, subspaces[j]}] = c.sine(j, c.xSquares[j].Sub(inside, bits), err)
	}
}

// pick does not copy leading rows.
func pick(m *linalg.Matrix, rows []int) *linalg.Matrix {
	if isLeading(rows) {
		return m.Rows(0, len(rows))
	}
	return m.Pick(rows)
}

// sine takes the squared length of the part of vector j outside the midpoints' subspace,
// and the error from using that subspace.
func (c comparison) sine(j int, outside precision.Ball, err precision.Bound) audit.Range {
	total := c.xSquares[j]
	if total.IsZero() { // a zero vector points nowhere
		return audit.Exactly(1)
	}
	err = err.Add(c.xRounding.Scale(1).Div(total.MinAbs().SqrtDown()))
	sine := audit.RangeOf(outside.Div(total, uint(c.bits)).Sqrt(uint(c.bits)).Widen(err))
	one := precision.Pow2(0)
	return audit.Range{Low: sine.Low.Min(one), High: sine.High.Min(one)}
}

// outside returns what sine takes, for each of the vectors.
func (c comparison) outside(ctx context.Context, s Subspace, vectors []int) ([]precision.Ball, precision.Bound) {
	_, length := c.x.Dims()
	x, known, bits := pick(c.x, vectors), len(c.proved), c.bits+8
	if s.To == len(c.Values) && c.Values[s.To-1].IsZero() { // any vector beyond the range has the value 0
		s.To = length
	}
	switch {
	case s.From == 0 && s.To >= length:
		return make([]precision.Ball, len(vectors)), precision.Bound{}
	case s.To <= known:
		q := c.rows.Rows(s.From, s.To)
		rest := linalg.Sub(x, linalg.Mul(ctx, linalg.Mul(ctx, x, q.T(), bits), q, bits))
		err := c.error(c.Groups, s) // QᵀQ is within 2·err + err² of the true projector
		return c.squaredRows(rest, vectors, err.Scale(1).Add(err.Mul(err)))
	case s.To >= length && s.From <= known: // the complement of the vectors before it
		before := linalg.Mul(ctx, x, c.rows.Rows(0, s.From).T(), bits)
		return c.squaredRows(before, vectors, c.error(c.Groups, Subspace{To: s.From}))
	}
	return make([]precision.Ball, len(vectors)), precision.Infinite()
}

// squaredRows returns the squared norms of the midpoint's rows, and err plus
// what the radius can add to a sine of the vectors.
func (c comparison) squaredRows(parts *linalg.Matrix, vectors []int, err precision.Bound) ([]precision.Ball, precision.Bound) {
	shortest := precision.Infinite()
	for _, j := range vectors {
		if !c.xSquares[j].IsZero() {
			shortest = shortest.Min(c.xSquares[j].MinAbs())
		}
	}
	return linalg.RowDots(parts.Mid(), parts.Mid()), err.Add(parts.Radius().Div(shortest.SqrtDown()))
}
