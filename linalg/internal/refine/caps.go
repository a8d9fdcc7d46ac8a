package refine

// The limits on the working precision. No precision proves a zero or an equality,
// and a value can lie at any depth, so without a cap the solver might never stop.
// It is twice the tolerance, which serves values of one size with the closest gaps
// that are told apart, plus an allowance for the depth of small values.

const (
	// firstBits is enough for the first Newton step from a float64 guess.
	firstBits = 112

	// The allowance for depth shares a budget of bits among the n² entries of a
	// matrix, so that digging in vain takes some seconds at any size.
	blindBudget = 2e7
	// If the exact rank says that what is left is not zero, digging will find it,
	// and is worth ten times as much.
	informedBudget = 2e8
	// Even the largest matrix may span float64's digits twice over, and even the
	// smallest need not go beyond what products of eight extreme float64s span.
	minDepthBits = 128
	maxDepthBits = 16384

	// maxMatrixBits keeps one matrix within 256 MB, where the entries raise the cap.
	maxMatrixBits = 8 << 28
)

// precisionCap is the most bits that one solver may work in.
type precisionCap struct {
	bits int
	// given says that the caller chose it, so that it never rises.
	given    bool
	entries  int
	baseBits int
}

func newCap(n, toleranceBits, given int) precisionCap {
	c := precisionCap{bits: given, given: given > 0, entries: n * n, baseBits: 2 * toleranceBits}
	if !c.given {
		c.bits = c.within(blindBudget)
	}
	return c
}

func (c *precisionCap) within(budget int) int {
	return c.baseBits + min(max(budget/c.entries, minDepthBits), maxDepthBits)
}

// raise allows for a budget, and for exact entries that span so many bits. An
// entry at some depth can make a value, or a gap, at twice that depth.
func (c *precisionCap) raise(budget, span int) {
	if !c.given {
		c.bits = max(c.bits, min(c.within(budget)+2*span, maxMatrixBits/c.entries))
	}
}
