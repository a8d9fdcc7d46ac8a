package verify

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/product"
)

var productInfo = AuditInfo{
	Name: "product", Summary: "products, covariances, distances and kernel matrices, entry by entry",
	Routes: []RouteInfo{
		{Name: "direct", Summary: "the matrix product; centring first; distances from differences"},
		{Name: "one-pass", Summary: "cov and corr: XᵀX − n·μμᵀ"},
		{Name: "expanded", Summary: "distances, rbf and matern: ‖x‖² − 2x·y + ‖y‖²"},
		{Name: "tf32", Summary: "a plain product as tensor cores form it", OnRequest: true},
	},
	Arrays: []ArrayInfo{
		{Name: "C", Aliases: []string{"covariance_", "cov", "corr", "K", "D", "G", "product", "arr_0"}, Required: true},
	},
}

// ProductOptions are the settings of [Product]. The zero value is the default.
type ProductOptions struct {
	Options
	// Form is "product" or "", "cov", "corr", "distances" or "kernel".
	Form   string
	Kernel Kernel
	// Divisor divides a product or a covariance, whose entries are sums of n terms, by
	// "1", "n" or "n-1". By default a covariance has n-1, and a product 1.
	Divisor string
	// Squared squares the distances.
	Squared bool
	// TransposeA and TransposeB transpose an operand first.
	TransposeA, TransposeB bool
	// NoConjugate keeps every transpose of a complex matrix from conjugating it.
	NoConjugate bool
	// Result, if not nil, has the array C, and is audited as the route "result".
	Result *ArrayResult
}

// Product audits the matrix a·b or, if b is nil, aᵀa. Its other forms are the
// covariances or correlations of the columns, and the Euclidean distances or the kernel
// values of the rows: those of a with those of b, or with each other.
//
// The backward error is the largest error of an entry over the size of its terms, |a||b|
// for a product. So it tells cancellation, which no algorithm mends, from a bad formula.
func Product(ctx context.Context, a, b mat.Matrix, o ProductOptions) (*Comparison, error) {
	spec := product.Spec{
		Form: product.Form(o.Form), Divisor: product.Divisor(o.Divisor), Squared: o.Squared,
		TransposeA: o.TransposeA, TransposeB: o.TransposeB, NoConjugate: o.NoConjugate,
	}
	var err error
	if spec.A, err = checkedMatrix(a); err != nil {
		return nil, err
	}
	if b != nil {
		if spec.B, err = checkedMatrix(b); err != nil {
			return nil, fmt.Errorf("the second matrix: %w", err)
		}
	}
	var info *KernelInfo
	switch {
	case (spec.Form == product.Kernel) != (o.Kernel.Name != ""):
		err = errors.New("a kernel and the form kernel go together; give both or neither")
	case o.Kernel.Name == kernel.Precomputed:
		err = errors.New("a precomputed kernel matrix is not made from anything; audit it with eig or kpca")
	case spec.Form == product.Kernel:
		spec.Kernel, info, err = o.Kernel.on(spec.A, 1)
	}
	if err != nil {
		return nil, err
	}
	p, err := product.New(spec)
	if err != nil {
		return nil, err
	}
	return arrayAudit{
		name: productInfo.Name, data: spec.A, setup: p.Setup(), kernel: info, problem: p.Problem(), layout: p.Layout(),
	}.run(ctx, o.Options, o.Result)
}
