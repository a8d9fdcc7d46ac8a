package tile

// MostAdded is the number of entries in the largest tile of Add.
const MostAdded = 12 * 16

// adder is a kernel of Add, with the shape of its tile.
type adder struct {
	rows, cols int
	assembly   func(terms int, a, b, c *float64, stride int)
	spread     func(to, from *float64, pieces, width, step, ahead int)
}

// AddShape returns the shape of the tile of Add, which depends on the kernel.
func AddShape() (rows, cols int) {
	if inUse.adder.assembly == nil {
		return Rows, Cols
	}
	return inUse.adder.rows, inUse.adder.cols
}

// Add adds Σₖ a[k·rows+i]·b[k·cols+j], over k < terms, to c[i·stride+j]. It takes
// any numbers, and rounds. The sum is formed first, in any order and perhaps with
// fused operations, so no term passes through more than terms + 1 roundings.
func Add(terms int, a, b, c []float64, stride int) {
	rows, cols := AddShape()
	_, _, _ = a[terms*rows-1], b[terms*cols-1], c[(rows-1)*stride+cols-1]
	if inUse.adder.assembly != nil {
		inUse.adder.assembly(terms, &a[0], &b[0], &c[0], stride)
		return
	}
	var sums [Rows * Cols]float64
	Product(terms, a, b, sums[:], Cols, &unreduced, &b[0])
	for i := range Rows {
		row := c[i*stride:][:Cols]
		for j := range row {
			row[j] += sums[i*Cols+j]
		}
	}
}

var unreduced Moduli

// Spread copies from to the places 0, step, 2·step, … of to, in pieces of an even width.
// The last piece may be shorter. Meanwhile it may draw into the cache the numbers that
// lie so far ahead of from.
func Spread(to, from []float64, width, step, ahead int) {
	done := 0
	if whole := len(from) / width; whole > 0 && inUse.adder.spread != nil {
		_ = to[(whole-1)*step+width-1]
		inUse.adder.spread(&to[0], &from[0], whole, width, step, ahead)
		done = whole
	}
	for ; done*width < len(from); done++ {
		copy(to[done*step:], from[done*width:min(done*width+width, len(from))])
	}
}
