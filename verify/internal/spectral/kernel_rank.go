package spectral

// The zero eigenvalues of kernel matrices whose entries are not rational.

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/verify/internal/exact"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/kernel"
)

// kernelPoint is a row of the data, as a multiple of the point on the same line
// through the origin whose first nonzero entry is 1.
type kernelPoint struct {
	entries  []*big.Rat
	multiple *big.Rat
	line     string // the same for points on one line; empty for the origin
}

func kernelPointOf(d input.Matrix, i int) kernelPoint {
	var p kernelPoint
	var line strings.Builder
	for j := range d.RawMatrix().Cols {
		x := d.Entry(i, j)
		p.entries = append(p.entries, x)
		if x.Sign() != 0 {
			p.multiple = cmp.Or(p.multiple, x)
			fmt.Fprint(&line, j, ":", new(big.Rat).Quo(x, p.multiple), " ")
		}
	}
	p.multiple, p.line = cmp.Or(p.multiple, new(big.Rat)), line.String()
	return p
}

// structuralZeros counts the eigenvalues that must be zero. Equal points give
// equal rows, and centring takes the constant vector to zero. The origin gives a
// row of zeros in two kernels, which also have proportional rows: arccos for points
// on one ray, and sigmoid without c₀ for opposite points.
func (q Question) structuralZeros() int {
	rows, _ := q.Data.Dims()
	odd := q.Kernel.Name == kernel.Sigmoid && q.Kernel.Coef0.Sign() == 0
	points, classes := map[[2]string]bool{}, map[[2]string]bool{}
	for i := range rows {
		p := kernelPointOf(q.Data, i)
		points[[2]string{p.line, p.multiple.String()}] = true
		switch {
		case p.line == "":
		case odd:
			classes[[2]string{p.line, new(big.Rat).Abs(p.multiple).String()}] = true
		default:
			classes[[2]string{p.line, fmt.Sprint(p.multiple.Sign())}] = true
		}
	}
	rank := len(points)
	if q.Center {
		rank--
	}
	if odd || q.Kernel.Name == kernel.ArcCos {
		rank = min(rank, len(classes))
	}
	return rows - rank
}

// arcCosFeatures returns an exact matrix with the rank of the arccos kernel's, or nil.
//
// The kernel is an inner product of the functions w ↦ |w·x| + w·x. The functions
// |w·u| of different lines u have their kinks in different places, so they are
// independent of each other and of the linear ones. A point x = s·u has the
// coordinates x and |s| in that basis.
func (q Question) arcCosFeatures(ctx context.Context) *linalg.Matrix {
	rows, cols := q.Data.Dims()
	points, columnOf := make([]kernelPoint, rows), map[string]int{}
	for i := range points {
		points[i] = kernelPointOf(q.Data, i)
		columnOf[points[i].line] = cmp.Or(columnOf[points[i].line], cols+len(columnOf))
	}
	width := cols + len(columnOf)
	entries := slices.Repeat([]*big.Rat{new(big.Rat)}, rows*width)
	for i, p := range points {
		copy(entries[i*width:], p.entries)
		entries[i*width+columnOf[p.line]] = new(big.Rat).Abs(p.multiple)
	}
	features, err := exact.FromRats(rows, width, entries)
	if err != nil {
		return nil
	}
	if q.Center {
		features = features.Centered(ctx)
	}
	return features.Numerators
}
