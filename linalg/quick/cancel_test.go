package quick

import (
	"context"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
)

func TestEnclosuresHoldAfterCancelling(t *testing.T) {
	const n = 20
	diagonal, reversal := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	var falling []float64
	var values []precision.Ball
	for j := range n {
		diagonal.Set(j, j, float64(j+1))
		reversal.Set(n-1-j, j, 1)
		falling = append(falling, float64(n-j))
		values = append(values, precision.FromInt64(int64(n-j)))
	}
	a := FromFloats(diagonal)
	all, err := Eigen(t.Context(), a, Result{Values: falling, Right: reversal})
	if err != nil {
		t.Fatal(err)
	}
	least, err := Eigen(t.Context(), a, Result{Values: []float64{1}, End: Smallest})
	if err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()

	residual, _ := a.Residual(cancelled, reversal, reversal, values).Bounds()
	skew, _ := Orthogonality(cancelled, reversal).Bounds()
	sine := all.Angles(cancelled, Right, reversal.Slice(0, n, 0, 3), []linalg.Group{{To: 15}, {To: 15}, {To: 15}}).Sines[0][0]
	for name, zero := range map[string]Range{"the residual": residual, "the loss of orthogonality": skew, "the sine": sine} {
		if !zero.Low.IsZero() {
			t.Errorf("%s is 0, and not at least %v", name, zero.Low)
		}
	}
	// VᵀV − I is 3 times the identity for twice an orthogonal matrix.
	var twice mat.Dense
	twice.Scale(2, reversal)
	if norm := Orthogonality(t.Context(), &twice).Norm(cancelled); norm.High.Less(precision.BoundOf(3)) {
		t.Errorf("the norm is 3, and not at most %v", norm.High)
	}
	// The squares of 1 to 20 sum to 2870, and centring takes a twentieth off each.
	if sum := a.Centered().SquaredSum(cancelled); !sum.Contains(precision.FromFloat64(2726.5)) {
		t.Errorf("the centred squares sum to 2726.5, not %v", sum)
	}
	least.Norm(cancelled)
	if norm := least.Norm(t.Context()); !norm.Contains(values[0]) || precision.Pow2(0).Less(norm.Rad()) {
		t.Errorf("the norm is 20, not %v", norm)
	}
}
