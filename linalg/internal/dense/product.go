package dense

// The product is blocked as in Goto's method. Each core takes a block of the
// result and copies the operands, a few hundred terms at a time, into the order
// in which the kernel reads them.

import (
	"context"
	"runtime"
	"unsafe"

	"gonum.org/v1/gonum/floats"

	"github.com/truedigits/truedigits/linalg/internal/pages"
	"github.com/truedigits/truedigits/linalg/internal/tile"
	"github.com/truedigits/truedigits/linalg/parallel"
)

const (
	// runTerms is the length of the sums that the kernel forms: a panel of the left
	// operand then stays in the first cache.
	runTerms = 256
	// bandCols columns of the right operand stay in the second cache.
	bandCols = 192
	// A result of fewRows is formed without packing.
	fewRows = 2
	// A core's block has sides that are multiples of blockUnit, as every tile's
	// divide it, and at most largestBlock.
	blockUnit    = 48
	largestBlock = 22 * blockUnit
)

// Mul returns a·b.
func Mul(ctx context.Context, a, b Matrix) Matrix {
	c := New(a.Rows, b.Cols)
	AddMul(ctx, c, a, b)
	return c
}

// AddMul adds a·b to c, which is stored by rows. [Gamma] bounds the error.
func AddMul(ctx context.Context, c, a, b Matrix) { product{c: c, a: a, b: b}.run(ctx) }

// SubMul subtracts a·b from c, as AddMul adds it.
func SubMul(ctx context.Context, c, a, b Matrix) { product{c: c, a: a, b: b, negate: true}.run(ctx) }

// Gram returns a·aᵀ, exactly symmetric, in half the time of Mul.
func Gram(ctx context.Context, a Matrix) Matrix {
	c := New(a.Rows, a.Rows)
	product{c: c, a: a, b: a.T(), lower: true}.run(ctx)
	c.MirrorLower()
	return c
}

// SubGram subtracts a·aᵀ from the lower triangle of c. It spoils the upper one.
func SubGram(ctx context.Context, c, a Matrix) {
	product{c: c, a: a, b: a.T(), lower: true, negate: true}.run(ctx)
}

// product adds ±a·b to c, or at least to its lower triangle.
type product struct {
	c, a, b       Matrix
	negate, lower bool
}

func (p product) run(ctx context.Context) {
	if p.a.Cols != p.b.Rows || p.c.Rows != p.a.Rows || p.c.Cols != p.b.Cols || p.c.transposed {
		panic("dense: shapes differ")
	}
	if p.c.Rows == 0 || p.c.Cols == 0 {
		return
	}
	height, width := p.blockShape()
	across := pieces(p.c.Cols, width)
	const productsPerNanosecond = 16
	cost := max(height, blockUnit/2) * width * p.a.Cols / productsPerNanosecond
	parallel.Each(pieces(p.c.Rows, height)*across, cost, func(task int) {
		row, col := task/across*height, task%across*width
		b := block{row, min(row+height, p.c.Rows), col, min(col+width, p.c.Cols)}
		if !p.lower || b.left < b.bottom {
			p.addBlock(ctx, b)
		}
	})
}

// pieces is how many pieces of the given size it takes to cover n.
func pieces(n, size int) int { return (n + size - 1) / size }

// blockShape cuts the result into large blocks that the cores can share evenly.
func (p product) blockShape() (height, width int) {
	workers := runtime.GOMAXPROCS(0)
	if p.lower && workers > 1 {
		workers *= 4 // half of the blocks are empty, and some are half empty
	}
	side := func(n, parts int) int { return min(n, pieces(pieces(n, parts), blockUnit)*blockUnit) }
	down, across := pieces(p.c.Rows, largestBlock), pieces(p.c.Cols, largestBlock)
	for {
		height, width = side(p.c.Rows, down), side(p.c.Cols, across)
		even := down*across%workers == 0 || down*across >= 4*workers
		switch {
		case even || max(height, width) <= blockUnit:
			return height, width
		case height > width:
			down++
		default:
			across++
		}
	}
}

// block is the rows top ≤ i < bottom and the columns left ≤ j < right.
type block struct{ top, bottom, left, right int }

// packing holds one core's copies of the operands.
type packing struct {
	a, b []float64
	edge [tile.MostAdded]float64
}

var packings pages.Pool[packing]

// aligned returns n numbers that begin on a cache line.
func aligned(n int) []float64 {
	const line = 64
	x := make([]float64, n+line/8)
	return x[-uintptr(unsafe.Pointer(&x[0]))%line/8:][:n]
}

func (p product) addBlock(ctx context.Context, b block) {
	store := packings.Get()
	defer packings.Put(store)
	if store.a == nil {
		store.a, store.b = aligned(largestBlock*runTerms), aligned(bandCols*runTerms)
	}
	if p.c.Rows <= fewRows {
		p.addRows(store.a, b)
		return
	}
	rows, cols := tile.AddShape()
	for k := 0; k < p.a.Cols && ctx.Err() == nil; k += runTerms {
		end := min(k+runTerms, p.a.Cols)
		packed := pack(store.a, p.a.RowRange(b.top, b.bottom).ColRange(k, end), rows)
		if p.negate {
			floats.Scale(-1, packed)
		}
		for left := b.left; left < b.right; left += bandCols {
			band := block{b.top, b.bottom, left, min(left+bandCols, b.right)}
			pack(store.b, p.b.T().RowRange(band.left, band.right).ColRange(k, end), cols)
			p.addBand(store, band, end-k)
		}
	}
}

// addRows adds a block of so few rows that packing would cost more than it saves.
func (p product) addRows(store []float64, b block) {
	sign := 1.0
	if p.negate {
		sign = -1
	}
	factors, sums := store[:runTerms], store[runTerms:][:b.right-b.left]
	for k := 0; k < p.a.Cols; k += runTerms {
		right := p.b.RowRange(k, min(k+runTerms, p.a.Cols)).ColRange(b.left, b.right)
		factors = factors[:right.Rows]
		for i := b.top; i < b.bottom; i++ {
			for l := range factors {
				factors[l] = sign * p.a.At(i, k+l)
			}
			clear(sums)
			if right.transposed {
				for j := range sums {
					sums[j] = Dot(factors, right.data[j*right.stride:][:len(factors)])
				}
			} else {
				for l, factor := range factors {
					AddScaled(sums, factor, right.Row(l))
				}
			}
			floats.Add(p.c.Row(i)[b.left:b.right], sums)
		}
	}
}

// addBand adds the product of the packed operands to a band of the result.
func (p product) addBand(store *packing, band block, terms int) {
	rows, cols := tile.AddShape()
	for i := band.top; i < band.bottom; i += rows {
		a := store.a[(i-band.top)*terms:]
		for j := band.left; j < band.right && (!p.lower || j < i+rows); j += cols {
			b := store.b[(j-band.left)*terms:]
			if i+rows <= band.bottom && j+cols <= band.right {
				tile.Add(terms, a, b, p.c.data[i*p.c.stride+j:], p.c.stride)
				continue
			}
			clear(store.edge[:])
			tile.Add(terms, a, b, store.edge[:], cols)
			for r := range min(rows, band.bottom-i) {
				row := p.c.Row(i + r)[j:min(j+cols, band.right)]
				for s := range row {
					row[s] += store.edge[r*cols+s]
				}
			}
		}
	}
}

// pack copies m to store as panels of the given number of rows, each by columns,
// and returns the part of store that it used. The last panel is filled with zeros.
func pack(store []float64, m Matrix, height int) []float64 {
	size := height * m.Cols
	store = store[:pieces(m.Rows, height)*size]
	if m.Rows%height != 0 {
		clear(store[len(store)-size:])
	}
	if m.transposed {
		packColumns(store, m.T(), height)
		return store
	}
	for i := 0; i < m.Rows; i += height {
		tile.Transpose(store[i*m.Cols:], height, m.data[i*m.stride:], m.stride, min(height, m.Rows-i), m.Cols)
	}
	return store
}

// packColumns packs the transpose of m, whose panels are pieces of m's rows.
func packColumns(store []float64, m Matrix, height int) {
	const rowsAhead = 4
	for k := range m.Rows {
		tile.Spread(store[k*height:], m.Row(k), height, height*m.Rows, rowsAhead*m.stride)
	}
}
