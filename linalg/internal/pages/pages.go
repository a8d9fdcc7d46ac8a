// Package pages allocates the storage of large matrices.
package pages

import (
	"math/big"

	"github.com/truedigits/truedigits/linalg/parallel"
)

// Zeros returns n numbers to add to. A fresh page faults twice if it is read before
// it is written, and the second fault stops every core; so each is written first.
func Zeros[T float64 | big.Word](n int) []T {
	const page, faultCost = 4096 / 8, 1000
	numbers := make([]T, n)
	if n >= 16*page {
		parallel.Each(n/page, faultCost, func(k int) { numbers[k*page] = 0 })
	}
	return numbers
}
