package verify_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify"
)

// Läuchli's matrix has the singular value 10⁻⁹, whose square is lost in XᵀX.
func ExampleSVD() {
	x := mat.NewDense(3, 2, []float64{
		1, 1,
		1e-9, 0,
		0, 1e-9,
	})
	found, err := verify.SVD(context.Background(), x, verify.SpectrumOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("certified:", found.Reference.Certified, "rank:", *found.Reference.Rank)
	for _, route := range found.Routes {
		fmt.Printf("%s keeps %d of 2 components; blame: %s\n", route.Name, route.TrustedComponents, route.Blame)
	}
	// Output:
	// certified: true rank: 2
	// svd keeps 2 of 2 components; blame: none
	// gram keeps 1 of 2 components; blame: algorithm
}

// A result from elsewhere is the route "result", and the gates check it.
func ExampleEig() {
	a := mat.NewSymDense(2, []float64{2, 1, 1, 2})
	found, err := verify.Eig(context.Background(), a, verify.SpectrumOptions{
		Options: verify.Options{MinDigits: 8},
		Result:  &verify.Result{Values: []float64{1.00001, 3}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s\n", found.Gates[0].Verdict, found.Gates[0].Detail)
	// Output: fail: value 2 has 5.00 correct digits
}
