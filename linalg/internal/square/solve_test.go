package square

import (
	"math/bits"
	"testing"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// Of a system in odd integers, Cramer's rule says no more than that an entry is a multiple
// of 1/det. Hadamard's matrix has the largest determinant that its entries allow: 2⁸⁰.
func TestGapCountsTheWholeDeterminant(t *testing.T) {
	const n, detBits = 32, 80
	hadamard := make([]float64, n*n)
	for k := range hadamard {
		hadamard[k] = float64(1 - 2*(bits.OnesCount(uint(k/n&(k%n)))%2))
	}
	f, err := Factorize(t.Context(), fixed.FromFloats(n, n, n, hadamard, 1, 0), Real, Goal{Bits: 100, MaxBits: 1000})
	if err != nil {
		t.Fatal(err)
	}
	r := f.start(fixed.FromFloats(n, 1, 1, hadamard[:n], 1, 0))
	gap := r.gaps(t.Context())
	for i := range n {
		if exp := gap(i, 0) + r.Entries.rowExps[i] + r.Entries.colExps[0]; exp > -detBits || exp < -detBits-2 {
			t.Fatalf("entry %d has the gap 2^%d, want about 2^%d", i, exp, -detBits)
		}
	}
}
