package tile

// Kernels for long rows. Each does as many leading entries as suit it, and says how many
// those were. The caller's own loop does the rest, which is all of them where there is no assembly.

// rowKernels take a positive multiple of lanes entries.
type rowKernels struct {
	dot         func(n int, x, y *float64) float64
	addScaled   func(n int, z, x *float64, a float64)
	cut         func(n int, slice, rest, x *float64, rounder float64)
	addMultiple func(n int, high, low, xHigh, xLow *float64, a float64)
	transpose   func(rows, cols int, to, from *float64, toStride, fromStride int)
}

const (
	lanes = 4
	// shortRow is the longest row whose sums are left to the caller, so that small
	// problems have the same bits on every kernel.
	shortRow = 64
)

// leading is how many of n entries a kernel does.
func leading(n int) int {
	if inUse.rows == nil {
		return 0
	}
	return n - n%lanes
}

// Dot sums x[k]·y[k] over k < done, in any order and perhaps with fused operations.
func Dot(x, y []float64) (sum float64, done int) {
	if done = leading(len(x)); done <= shortRow {
		return 0, 0
	}
	_ = y[done-1]
	return inUse.rows.dot(done, &x[0], &y[0]), done
}

// AddScaled adds a·x[k] to z[k] for k < done, with one rounding.
func AddScaled(z []float64, a float64, x []float64) (done int) {
	if done = leading(len(x)); done <= shortRow {
		return 0
	}
	_ = z[done-1]
	inUse.rows.addScaled(done, &z[0], &x[0], a)
	return done
}

// Cut sets slice[k] to (x[k] + rounder) − rounder, and rest[k] to x[k] less that, for k < done.
// The slice may be x.
func Cut(slice, rest, x []float64, rounder float64) (done int) {
	if done = leading(len(x)); done > 0 {
		_, _ = slice[done-1], rest[done-1]
		inUse.rows.cut(done, &slice[0], &rest[0], &x[0], rounder)
	}
	return done
}

// AddMultiple adds a·(xHigh[k] + xLow[k]) to high[k] + low[k] for k < done, by the very
// operations of twofold's method of that name. A nil xLow means zero.
func AddMultiple(high, low []float64, a float64, xHigh, xLow []float64) (done int) {
	if done = leading(len(xHigh)); done == 0 {
		return 0
	}
	_, _ = high[done-1], low[done-1]
	var lows *float64
	if xLow != nil {
		_, lows = xLow[done-1], &xLow[0]
	}
	inUse.rows.addMultiple(done, &high[0], &low[0], &xHigh[0], lows, a)
	return done
}

// Transpose sets to[j·toStride+i] to from[i·fromStride+j], for all i < rows and j < cols.
// Meanwhile it may draw the next as many rows into the cache.
func Transpose(to []float64, toStride int, from []float64, fromStride, rows, cols int) {
	doneRows, doneCols := rows-rows%2, leading(cols)
	if doneRows > 0 && doneCols > 0 {
		_, _ = to[(doneCols-1)*toStride+doneRows-1], from[(doneRows-1)*fromStride+doneCols-1]
		inUse.rows.transpose(doneRows, doneCols, &to[0], &from[0], toStride, fromStride)
	}
	for i := range rows {
		first := 0
		if i < doneRows {
			first = doneCols
		}
		for j := first; j < cols; j++ {
			to[j*toStride+i] = from[i*fromStride+j]
		}
	}
}
