package fixed

// The product follows Ozaki's second scheme. Entries are cut into 21-bit slices
// and reduced modulo primes just below 2²²; the matrices are multiplied modulo
// each prime; and the Chinese remainder theorem gives back the exact integers.
// All three steps are matrix products on the tile kernels, and the cost of the
// middle one grows only linearly with the digits.
//
// The residues of y are held, and shared. Each worker takes a band of x's rows to
// its residues, and multiplies that with one block of y's rows after another.

import (
	"context"
	"runtime"

	"github.com/truedigits/truedigits/linalg/internal/pages"
	"github.com/truedigits/truedigits/linalg/internal/tile"
	"github.com/truedigits/truedigits/linalg/parallel"
)

const (
	// The sides of a block are multiples of blockUnit, which every tile's divide.
	// At largestSide, a run of y's block stays in the second cache.
	blockUnit   = 48
	largestSide = 4 * blockUnit
	// A run of this many terms of one panel of x stays in the first cache.
	runTerms = 256

	// How many float64s are held at a time: of y, unless it is very large; and by
	// each worker, of its band of x and of a block of the result.
	sharedBudget = 1 << 24
	bandBudget   = 1 << 22
	blockBudget  = 1 << 18
)

// sideWithin returns the largest side of a block that is at most most, or the least one.
func sideWithin(most int) int { return min(max(most/blockUnit, 1)*blockUnit, largestSide) }

func (p product) byResidues(ctx context.Context) {
	if p.x.rows < p.y.rows { // the longer one is better shared out than held
		p.x, p.y = p.y, p.x
		p.z = p.z.T()
	}
	held := heldResidues.Get()
	defer heldResidues.Put(held)
	_, tileCols := tile.AddShape()
	for k := 0; k < p.x.cols; k += maxTerms {
		end := min(k+maxTerms, p.x.cols)
		x, y := p.x.T().view(k, end).T(), p.y.T().view(k, end).T()
		b := basisOf(moduliFor(productSize(x, y)))
		budget := max(sharedBudget, 8*y.rows*y.cols) // or x is reduced too often
		step := max(1, budget/(blockUnit*y.cols*b.planes())) * blockUnit
		for j := 0; j < y.rows && ctx.Err() == nil; j += step {
			part := y.view(j, min(j+step, y.rows))
			held.reserve(part, tileCols, b)
			parallel.Ranges(held.panels, held.cost(), func(from, to int) { held.fill(ctx, b.powers, from, to) })
			s := section{basis: b, x: x, y: held, z: p.z, firstCol: j, lower: p.symmetric}
			s.shift = p.z.exp - x.exp - y.exp
			if p.rough {
				s.skipped = max(s.shift/limbBits-1, 0)
			}
			s.multiply(ctx)
		}
	}
}

// section is the product of x with some rows of y that are at hand as residues.
type section struct {
	*basis
	x        *Matrix
	y        *residues
	z        *Matrix
	firstCol int // of z
	shift    int
	// skipped limbs of each integer are left out. Their slices' sums are at most 2⁵³,
	// so together they are below 2⁻³⁰ of the limb after the next.
	skipped int
	lower   bool // only the lower triangle of z is wanted
}

// workspace is one worker's storage.
type workspace struct {
	band residues
	// sums has a block's product modulo one prime, tile after tile. reduced has
	// all the primes: for each tile.Cols numbers of sums, a row for each.
	sums, reduced []float64
}

// These keep their storage between products.
var (
	heldResidues pages.Pool[residues]
	workspaces   pages.Pool[workspace]
)

func (s section) multiply(ctx context.Context) {
	firstRow := 0
	if s.lower {
		firstRow = s.firstCol
	}
	const bandsPerWorker = 2 // so that they finish together
	rows := s.x.rows - firstRow
	height := sideWithin(min(bandBudget/(s.x.cols*s.planes()), rows/(bandsPerWorker*runtime.GOMAXPROCS(0))+blockUnit/2))
	width := sideWithin(blockBudget / (height * s.count))
	bands := panels(rows, height)
	tileRows, _ := tile.AddShape()
	parallel.Each(bands, height*s.y.of.rows*s.count*(2+s.x.cols/24), func(task int) {
		w := workspaces.Get()
		defer workspaces.Put(w)
		top := firstRow + (bands-1-task)*height // a triangle's longest band goes first
		w.band.reserve(s.x.view(top, min(top+height, s.x.rows)), tileRows, s.basis)
		w.band.fill(ctx, s.weighted, 0, w.band.panels)
		for left := 0; left < s.y.of.rows && ctx.Err() == nil; left += width {
			corners := s.corners(w, top, left, min(left+width, s.y.of.rows))
			s.multiplyTiles(w, corners)
			s.rebuildTiles(w, top, corners)
		}
	})
}

// corner is the first row of a tile in its band, and its first column in the section.
type corner struct{ row, col int }

// corners lists the wanted tiles of a block, row by row.
func (s section) corners(w *workspace, top, left, right int) (list []corner) {
	for i := 0; i < w.band.of.rows; i += w.band.height {
		for j := left; j < right; j += s.y.height {
			if !s.lower || s.firstCol+j < top+i+w.band.height {
				list = append(list, corner{i, j})
			}
		}
	}
	return list
}

// identity makes tile.Product only reduce its other operand.
var identity = func() (a [tile.Rows * tile.Rows]float64) {
	for i := range tile.Rows {
		a[i*tile.Rows+i] = 1
	}
	return a
}()

// multiplyTiles fills w.reduced. No sum rounds, as it has at most maxTerms terms.
func (s section) multiplyTiles(w *workspace, corners []corner) {
	rows, cols := w.band.height, s.y.height
	w.sums = grow(w.sums, len(corners)*rows*cols)
	w.reduced = grow(w.reduced, len(w.sums)*s.count)
	for prime := range s.count {
		clear(w.sums)
		for k := 0; k < s.x.cols; k += runTerms {
			for t, c := range corners {
				x, y := c.row/rows, c.col/cols
				from := max(k, w.band.used[x].from, s.y.used[y].from)
				if terms := min(k+runTerms, w.band.used[x].to, s.y.used[y].to) - from; terms > 0 {
					tile.Add(terms, w.band.at(x, prime)[from*rows:], s.y.at(y, prime)[from*cols:], w.sums[t*rows*cols:], cols)
				}
			}
		}
		moduli := s.repeated(prime)
		for q := 0; q < len(w.sums); q += tile.Rows * tile.Cols {
			out := w.reduced[q*s.count+prime*tile.Cols:]
			tile.Product(tile.Rows, identity[:], w.sums[q:], out, s.count*tile.Cols, &moduli, &identity[0])
		}
	}
}

// rebuildTiles adds the integers that w.reduced stands for to z.
func (s section) rebuildTiles(w *workspace, top int, corners []corner) {
	rows, cols := w.band.height, s.y.height
	r := newRebuilder(s.basis, s.skipped)
	for t, c := range corners {
		wanted := min(cols, s.y.of.rows-c.col)
		for i := range min(rows, w.band.of.rows-c.row) {
			for first := 0; first < wanted; first += tile.Cols {
				r.load(w.reduced[((t*rows+i)*cols+first)*s.count:])
				for j := range min(tile.Cols, wanted-first) {
					r.addTo(s.z.at(top+c.row+i, s.firstCol+c.col+first+j), j, s.shift)
				}
			}
		}
	}
}
