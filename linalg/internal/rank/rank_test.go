package rank

import (
	"math/big"
	"testing"

	"github.com/truedigits/truedigits/linalg/internal/fixed"
)

// The determinant of [[1, 1], [1, 1 + d]] is d, which is near Hadamard's bound. If
// d is the product of the first primes, only the next one shows the rank.
func TestADeterminantThatVanishesModuloTheFirstPrimes(t *testing.T) {
	d := big.NewInt(1)
	for _, p := range primes(6) {
		d.Mul(d, new(big.Int).SetUint64(uint64(p)))
		m := fixed.FromInts(2, 2, d.BitLen()+1, 0, func(z *big.Int, _ *fixed.Scratch, i, j int) {
			z.SetInt64(1)
			if i+j == 2 {
				z.Add(z, d)
			}
		})
		if rank, proved := Of(t.Context(), m, 2); rank != 2 || !proved {
			t.Errorf("with a determinant of %d bits the rank is %d, proved %v", d.BitLen(), rank, proved)
		}
		if rank, proved := Within(t.Context(), m, 2, 0); rank != 1 || proved {
			t.Errorf("with no work allowed the rank is %d, proved %v", rank, proved)
		}
	}
}
