package certify

// Exact null vectors: the reduced echelon form modulo primes, joined by the Chinese
// remainder theorem, and read as fractions. The result is checked by a product.

import (
	"context"
	"math/big"
	"math/bits"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
)

const (
	primeBits = 62
	// fewPrimes are always tried. They find the short vectors that structure gives.
	fewPrimes = 2
)

// maxWork bounds the modular multiplications spent on vectors as long as Hadamard's
// bound allows. Tests lower it.
var maxWork = 1e10

// nullSpace looks for a basis of the vectors that m takes to zero.
type nullSpace struct {
	m      *linalg.Matrix
	primes int
	prime  uint64 // the last one
	pivots []int
	// residues has, for each column without a pivot, its entries in the echelon form.
	residues [][]big.Int
	modulus  *big.Int
}

// nullVectors returns a basis for the first of the matrices that yields one within the
// limit on work, or nil. Each row ends, with one same positive number, later than the one before.
func nullVectors(ctx context.Context, matrices ...*linalg.Matrix) (null *linalg.Matrix, which int) {
	var searches []*nullSpace
	for _, m := range matrices {
		searches = append(searches, &nullSpace{m: m, prime: 1 << primeBits, modulus: big.NewInt(1)})
	}
	for primes := 1; ctx.Err() == nil; primes += (primes + 1) / 2 {
		for which, s := range searches {
			for s.primes < primes && ctx.Err() == nil {
				s.addPrime()
			}
			if null := s.vectors(); null != nil && linalg.Mul(ctx, s.m, null.T(), linalg.Exact).IsZero() {
				return null, which
			}
		}
		if primes >= fewPrimes {
			searches = searches[:1]
			if enough := searches[0].enoughPrimes(); primes >= enough || searches[0].work(enough) > maxWork {
				break
			}
		}
	}
	return nil, 0
}

// enoughPrimes is twice the length of the minors, by Hadamard's bound.
func (s *nullSpace) enoughPrimes() int {
	_, exp := s.m.Integers()
	return 2*len(s.pivots)*max(s.m.Norm().Exp()-exp, 0)/(primeBits-1) + 2
}

func (s *nullSpace) work(primes int) float64 {
	rows, cols := s.m.Dims()
	rank, p := float64(len(s.pivots)), float64(primes)
	const entryCost, joinCost = 50, 4
	return p*float64(rows)*float64(cols)*(rank+entryCost) + joinCost*p*p*rank*float64(len(s.residues))
}

func (s *nullSpace) addPrime() {
	s.primes++
	for s.prime--; !new(big.Int).SetUint64(s.prime).ProbablyPrime(0); {
		s.prime--
	}
	p := new(big.Int).SetUint64(s.prime)
	rows, cols := s.m.Dims()
	entry, _ := s.m.Integers()
	reduced := make([][]uint64, rows)
	parallel.Each(rows, 100*cols, func(i int) {
		var z big.Int
		reduced[i] = make([]uint64, cols)
		for j := range cols {
			reduced[i][j] = z.Mod(entry(&z, i, j), p).Uint64()
		}
	})
	pivots := echelon(reduced, s.prime)
	if s.primes == 1 {
		s.pivots = pivots
		for range cols - len(pivots) {
			s.residues = append(s.residues, make([]big.Int, len(pivots)))
		}
	}
	if !slices.Equal(pivots, s.pivots) { // the prime divides a minor
		return
	}
	// The number that is x modulo M and r modulo p is x + M·((r − x)/M mod p).
	inverse, free := new(big.Int).ModInverse(s.modulus, p), s.freeColumns()
	parallel.Each(len(free), 300*len(pivots), func(k int) {
		var t big.Int
		for i := range pivots {
			x := &s.residues[k][i]
			t.Mod(t.Sub(t.SetUint64(reduced[i][free[k]]), x), p)
			t.Mod(t.Mul(&t, inverse), p)
			x.Add(x, t.Mul(&t, s.modulus))
		}
	})
	s.modulus.Mul(s.modulus, p)
}

func (s *nullSpace) freeColumns() (free []int) {
	_, cols := s.m.Dims()
	for j := range cols {
		if _, isPivot := slices.BinarySearch(s.pivots, j); !isPivot {
			free = append(free, j)
		}
	}
	return free
}

// echelon brings m to its reduced echelon form modulo p, and returns the pivots' columns.
func echelon(m [][]uint64, p uint64) (pivots []int) {
	for j := range m[0] {
		rank := len(pivots)
		i := slices.IndexFunc(m[rank:], func(row []uint64) bool { return row[j] != 0 })
		if i < 0 {
			continue
		}
		m[rank], m[rank+i] = m[rank+i], m[rank]
		pivot := m[rank][j:]
		inverse := new(big.Int).ModInverse(new(big.Int).SetUint64(pivot[0]), new(big.Int).SetUint64(p))
		addMultiple(pivot, inverse.Uint64()-1, pivot, p)
		parallel.Each(len(m), 2*len(pivot), func(i int) {
			if i != rank && m[i][j] != 0 {
				addMultiple(m[i][j:], p-m[i][j], pivot, p)
			}
		})
		pivots = append(pivots, j)
	}
	return pivots
}

// addMultiple adds factor·x to y modulo p, by Shoup's method, which needs one division in all.
func addMultiple(y []uint64, factor uint64, x []uint64, p uint64) {
	quotient, _ := bits.Div64(factor, 0, p)
	for k, entry := range x {
		estimate, _ := bits.Mul64(entry, quotient)
		sum := y[k] + entry*factor - estimate*p // below 3p
		sum = min(sum, sum-p)
		y[k] = min(sum, sum-p)
	}
}

// vectors reads the residues as fractions with one denominator. It is nil if they are too long for that.
func (s *nullSpace) vectors() *linalg.Matrix {
	const marginBits = 4
	limit := s.modulus.BitLen()/2 - marginBits
	denominator, half := big.NewInt(1), new(big.Int).Rsh(s.modulus, 1)
	numerator := func(x *big.Int) *big.Int {
		z := new(big.Int).Mul(x, denominator)
		if z.Mod(z, s.modulus).Cmp(half) > 0 {
			z.Sub(z, s.modulus)
		}
		return z
	}
	for _, column := range s.residues {
		for i := range column {
			if z := numerator(&column[i]); z.BitLen() > limit {
				denominator.Mul(denominator, denominatorOf(z, s.modulus, limit))
			}
			if denominator.BitLen() > limit {
				return nil
			}
		}
	}
	_, cols := s.m.Dims()
	free := s.freeColumns()
	if free == nil {
		return nil
	}
	return linalg.FromBalls(len(free), cols, linalg.Exact, func(k, j int) precision.Ball {
		if i, isPivot := slices.BinarySearch(s.pivots, j); isPivot {
			return precision.FromInt(numerator(&s.residues[k][i]), 0).Neg()
		}
		if j == free[k] {
			return precision.FromInt(denominator, 0)
		}
		return precision.Ball{}
	})
}

// denominatorOf returns a d > 0 for which d·x has at most limit bits modulo m, by Euclid's algorithm.
func denominatorOf(x, m *big.Int, limit int) *big.Int {
	before, remainder := new(big.Int).Set(m), new(big.Int).Abs(x)
	previous, d := new(big.Int), big.NewInt(1)
	for quotient := new(big.Int); remainder.BitLen() > limit; {
		quotient.QuoRem(before, remainder, before)
		previous.Add(previous, quotient.Mul(quotient, d))
		before, remainder = remainder, before
		previous, d = d, previous
	}
	return d
}
