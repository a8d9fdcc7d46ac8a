package precision_test

import (
	"fmt"

	"github.com/truedigits/truedigits/precision"
)

// Ramanujan's constant exp(π√163) is very nearly an integer. The radius shows
// when the precision is enough to prove that it is not one.
func Example() {
	integer := precision.FromInt64(262537412640768744)
	for _, prec := range []uint{64, 128} {
		power := precision.Pi(prec).Mul(precision.FromInt64(163).Sqrt(prec), prec)
		gap := precision.Exp(power, prec).Sub(integer, prec)
		fmt.Println(prec, "bits:", gap, "sign", gap.Sign())
	}
	// Output:
	// 64 bits: 0 ± 1.2e+00 sign 0
	// 128 bits: -7.49927411e-13 ± 5.6e-20 sign -1
}

func ExampleBall_Decimal() {
	fmt.Println(precision.Pi(128).Decimal(10))
	// Output: 3.141592654e+00 4.2e-10
}
