package fixed

import (
	"math/big"
	"sync"

	"github.com/truedigits/truedigits/linalg/internal/tile"
)

// Slices, residues and table entries are all at most 2^sliceBits in magnitude,
// so a sum of maxTerms products of two of them is exact in float64.
const (
	sliceBits = 21
	sliceMask = 1<<sliceBits - 1
	// slicesPerWord slices fit in a word.
	slicesPerWord = 3
	maxTerms      = 1 << (53 - 2*sliceBits)
	// The kernel's remainders reach p/2 + 4.
	largestModulus = 2 * (1<<sliceBits - 4)
	// maxModuli keeps the slices of their product within maxTerms.
	maxModuli = 1920
)

// primes lists the moduli, largest first. Each exceeds 2^21.98.
var primes = sync.OnceValue(func() []int64 {
	const window = 1 << 15
	var composite [window]bool
	for d := 2; d*d <= largestModulus; d++ {
		for k := largestModulus % d; k < window; k += d {
			composite[k] = true
		}
	}
	var list []int64
	for k := 0; len(list) < maxModuli; k++ {
		if !composite[k] {
			list = append(list, int64(largestModulus-k))
		}
	}
	return list
})

// moduliFor is how many primes make a product M ≥ 2^(size+2), so that an integer
// of that size is at most M/4 and cannot be mistaken for another.
func moduliFor(size int) int {
	count := (size+2)*100/2198 + 1    // each has 21.98 bits
	if step := count / 32; step > 1 { // fewer tables for large counts
		count += step - count%step
	}
	return count
}

// basis holds the tables that take integers to their residues modulo the first
// count primes, and back. Tables are cut into panels of tile.Rows rows, stored
// column by column as the kernel wants them.
type basis struct {
	count  int
	slices int           // of M, the product of the primes; a multiple of slicesPerWord
	groups []tile.Moduli // the primes, tile.Rows at a time; see firstOf
	// powers has 2^(sliceBits·s) mod p, in row p and column s. weighted has that
	// times (M/p)⁻¹ mod p, the factor that the Chinese remainder theorem needs.
	powers, weighted []float64
	// cofactors has 1/p in its first row, and slice s of M/p in row s+1; column p.
	cofactors []float64
	product   []int64 // the slices of M
}

func panels(n, height int) int { return (n + height - 1) / height }

func newBasis(count int) *basis {
	moduli := primes()[:count]
	product := big.NewInt(1)
	for _, p := range moduli {
		product.Mul(product, big.NewInt(p))
	}
	b := &basis{count: count, slices: panels(product.BitLen(), limbBits) * slicesPerWord}
	b.groups = make([]tile.Moduli, panels(count, tile.Rows))
	b.powers = make([]float64, len(b.groups)*tile.Rows*b.slices)
	b.weighted = make([]float64, len(b.powers))
	b.cofactors = make([]float64, panels(b.slices+1, tile.Rows)*tile.Rows*count)
	b.product = b.slice(product)
	index := func(row, col, cols int) int { return (row/tile.Rows*cols+col)*tile.Rows + row%tile.Rows }

	for row := range len(b.groups) * tile.Rows {
		k := b.firstOf(row/tile.Rows) + row%tile.Rows
		if k >= count {
			break
		}
		p := moduli[k]
		m := &b.groups[row/tile.Rows][row%tile.Rows]
		m.P, m.Inverse = float64(p), 1/float64(p)
		cofactor := new(big.Int).Quo(product, big.NewInt(p))
		b.cofactors[index(0, k, count)] = m.Inverse
		power := int64(1)
		weight := new(big.Int).ModInverse(cofactor, big.NewInt(p)).Int64()
		for s, digit := range b.slice(cofactor) {
			b.cofactors[index(s+1, k, count)] = float64(digit)
			b.powers[index(row, s, b.slices)] = balanced(power, p)
			b.weighted[index(row, s, b.slices)] = balanced(weight, p)
			power = power << sliceBits % p
			weight = weight << sliceBits % p
		}
	}
	return b
}

// planes is how many residues are stored for an entry: a group writes tile.Rows.
func (b *basis) planes() int { return max(b.count, tile.Rows) }

// firstOf returns the first prime of a group. The last group overlaps the one
// before it, so that it needs no planes of padding.
func (b *basis) firstOf(group int) int { return min(group*tile.Rows, b.planes()-tile.Rows) }

// repeated returns one prime for every row of a tile.
func (b *basis) repeated(prime int) (moduli tile.Moduli) {
	for i := range moduli {
		moduli[i].P = float64(primes()[prime])
		moduli[i].Inverse = 1 / moduli[i].P
	}
	return moduli
}

// slice cuts 0 ≤ x ≤ M into slices.
func (b *basis) slice(x *big.Int) []int64 {
	words := append(append(integer{}, x.Bits()...), 0)
	slices := make([]int64, b.slices)
	for s := range slices {
		slices[s] = int64(words.window(s*sliceBits) & sliceMask)
	}
	return slices
}

// balanced moves a remainder in [0, p) to [−p/2, p/2].
func balanced(r, p int64) float64 {
	if r > p/2 {
		r -= p
	}
	return float64(r)
}

var bases struct {
	sync.Mutex
	byCount map[int]*basis
	entries int
}

// basisOf returns the basis of count primes, from a cache of some 100 MB at most.
func basisOf(count int) *basis {
	bases.Lock()
	defer bases.Unlock()
	if b := bases.byCount[count]; b != nil {
		return b
	}
	b := newBasis(count)
	bases.entries += len(b.powers)
	if bases.byCount == nil || bases.entries > 1<<22 {
		bases.byCount, bases.entries = map[int]*basis{}, len(b.powers)
	}
	bases.byCount[count] = b
	return b
}
