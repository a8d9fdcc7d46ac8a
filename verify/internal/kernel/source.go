package kernel

// A kernel matrix as the engine takes it, with the zero eigenvalues that can be proved
// although its entries are not rational.

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
)

// Source is the matrix of k on some points, doubly centred if center is set.
func (k Kernel) Source(points input.Matrix, center bool) (linalg.Source, error) {
	x, err := points.Problem()
	if err != nil {
		return linalg.Source{}, err
	}
	n, _ := points.Dims()
	// centered returns the centred matrix times scale, or else the matrix itself.
	centered := func(_ context.Context, m *linalg.Matrix) *linalg.Matrix { return m }
	scale := precision.FromInt64(1)
	if center {
		centered = func(ctx context.Context, m *linalg.Matrix) *linalg.Matrix {
			return exact.CenteredTimesRows(ctx, exact.CenteredTimesRows(ctx, m).T())
		}
		scale = precision.FromInt64(int64(n) * int64(n))
	}
	source := linalg.Source{Rows: n, Cols: n, MinZeros: n - k.mostRank(points, center), Semidefinite: k.Semidefinite()}
	source.Enclose = keepingFinest(func(ctx context.Context, bits int) *linalg.Matrix {
		if source.MinZeros == n {
			return linalg.FromFloats(mat.NewDense(n, n, nil), bits)
		}
		matrix := k.Matrix
		if center {
			matrix = k.lessConstant
		}
		reciprocal := precision.FromInt64(1).Div(scale, uint(bits+8))
		return centered(ctx, matrix(ctx, x, bits)).ScaleRows([]precision.Ball{reciprocal}, bits)
	})
	switch {
	case k.Rational():
		source.SameRank = func(ctx context.Context) *linalg.Matrix {
			if m, ok := k.Exact(ctx, x); ok {
				return centered(ctx, m.Numerators)
			}
			return nil
		}
	case k.OfReLU():
		source.SameRank = func(ctx context.Context) *linalg.Matrix { return reluCoordinates(ctx, points, center) }
	case k.Name == Cosine && !center: // scaling the rows changes no rank
		source.SameRank = func(context.Context) *linalg.Matrix { return x.Numerators }
	}
	return source, nil
}

// keepingFinest reuses the finest enclosure so far, since evaluating a kernel is dear.
func keepingFinest(enclose func(context.Context, int) *linalg.Matrix) func(context.Context, int) *linalg.Matrix {
	var lock sync.Mutex
	var finest *linalg.Matrix
	var finestBits int
	return func(ctx context.Context, bits int) *linalg.Matrix {
		lock.Lock()
		defer lock.Unlock()
		if finest == nil || finestBits < bits || finest.Radius().IsInf() {
			finest, finestBits = enclose(ctx, bits), bits
		}
		return finest
	}
}

// ray is a point, as a multiple of the one on the same line through the origin whose
// first nonzero entry is 1.
type ray struct {
	entries  []*big.Rat
	multiple *big.Rat
	// line is the same for points on one line, and empty for the origin.
	line string
}

func rayOf(points input.Matrix, i int) ray {
	r := ray{multiple: new(big.Rat)}
	var line strings.Builder
	for j := range points.RawMatrix().Cols {
		x := points.Entry(i, j)
		r.entries = append(r.entries, x)
		if x.Sign() == 0 {
			continue
		}
		if r.multiple.Sign() == 0 {
			r.multiple = x
		}
		fmt.Fprint(&line, j, ":", new(big.Rat).Quo(x, r.multiple), " ")
	}
	r.line = line.String()
	return r
}

// mostRank bounds the rank by the matrix's structure. Equal points give equal rows, and
// centring takes the constant vector to zero. In some kernels the origin gives a row of
// zeros, and other points proportional rows: those on one ray for the kernels of angles,
// and opposite ones for sigmoid without c₀.
func (k Kernel) mostRank(points input.Matrix, center bool) int {
	n, features := points.Dims()
	odd := k.Name == Sigmoid && k.Coef0.Sign() == 0
	// Equal rows count once in distinct, and proportional ones once in classes.
	distinct, classes := map[[2]string]bool{}, map[[2]string]bool{}
	for i := range n {
		r := rayOf(points, i)
		direction, row := fmt.Sprint(r.multiple.Sign()), r.multiple.String()
		if k.Name == Cosine {
			row = direction
		}
		distinct[[2]string{r.line, row}] = true
		switch {
		case r.line == "":
		case odd:
			classes[[2]string{r.line, new(big.Rat).Abs(r.multiple).String()}] = true
		default:
			classes[[2]string{r.line, direction}] = true
		}
	}
	rank := len(distinct)
	if center {
		rank--
	}
	if odd || k.OfReLU() || k.Name == Cosine {
		rank = min(rank, len(classes))
	}
	if k.Name == Cosine {
		rank = min(rank, features)
	}
	return rank
}

// reluCoordinates returns an exact matrix with the rank of either ReLU kernel's, or nil.
//
// The arccos kernel is an inner product of the functions w ↦ |w·x| + w·x. The functions
// |w·u| of different lines u have their kinks in different places, so they are
// independent of each other and of the linear ones. A point x = s·u has the coordinates
// x and |s| in that basis. The tangent kernel adds the gradients of those functions,
// which are dependent just when the functions are.
func reluCoordinates(ctx context.Context, points input.Matrix, center bool) *linalg.Matrix {
	rows, cols := points.Dims()
	rays, columnOf := make([]ray, rows), map[string]int{}
	for i := range rays {
		rays[i] = rayOf(points, i)
		if _, seen := columnOf[rays[i].line]; !seen {
			columnOf[rays[i].line] = cols + len(columnOf)
		}
	}
	width := cols + len(columnOf)
	entries := slices.Repeat([]*big.Rat{new(big.Rat)}, rows*width)
	for i, r := range rays {
		copy(entries[i*width:], r.entries)
		entries[i*width+columnOf[r.line]] = new(big.Rat).Abs(r.multiple)
	}
	coordinates, err := exact.FromRats(rows, width, entries)
	if err != nil {
		return nil
	}
	if center {
		coordinates = coordinates.Centered(ctx)
	}
	return coordinates.Numerators
}
