package verify

import (
	"cmp"
	"context"
	"fmt"
	"math/big"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/gp"
)

var gpInfo = AuditInfo{
	Name: "gp", Summary: "Gaussian-process and kernel ridge regression",
	Routes: []RouteInfo{
		{Name: "cholesky", Summary: "Cholesky factorisation and triangular solves, as scikit-learn's GaussianProcessRegressor"},
		{Name: "inverse", Summary: "multiplying by the inverse, as the textbook formulas read"},
		{Name: "expanded", Summary: "rbf and matern: as cholesky, with distances as ‖x‖² − 2x·y + ‖y‖²", OnRequest: true},
	},
	Arrays: []ArrayInfo{
		{Name: "alpha", Aliases: []string{"alpha_", "dual_coef_", "dual_coef"}},
		{Name: "log_likelihood", Aliases: []string{"log_marginal_likelihood_value_", "log_marginal_likelihood", "lml"}},
		{Name: "mean", Aliases: []string{"y_mean", "predictions", "mu"}},
		{Name: "variance", Aliases: []string{"y_var", "var"}},
		{Name: "std", Aliases: []string{"y_std", "sd"}},
	},
}

// GaussianProcessOptions are the settings of [GaussianProcess].
type GaussianProcessOptions struct {
	Options
	// Kernel is multiplied by Amplitude; nil means 1.
	Kernel    Kernel
	Amplitude *big.Rat
	// Noise is the variance that is added to the diagonal; nil means 0.
	Noise *big.Rat
	// Jitter is added too, but only by the routes. The findings tell what it costs from
	// what rounding costs.
	Jitter float64
	// NormalizeTarget solves for the target less its mean, over its standard deviation, and
	// scales the predictions back, as scikit-learn's normalize_y does.
	NormalizeTarget bool
	// WithNoise adds the noise to the predicted variance.
	WithNoise bool
	// Test, if not nil, has the points to predict at.
	Test mat.Matrix
	// Result, if not nil, is audited as the route "result".
	Result *ArrayResult
}

// GaussianProcess audits the regression of the columns of y on the rows of x, which is
// also kernel ridge regression. With A = K + Noise·I, its arrays are alpha = A⁻¹y, the
// log_likelihood, and at the test points the mean, the variance and its root std. The
// reference builds K from the points, and never rounds it.
func GaussianProcess(ctx context.Context, x, y mat.Matrix, o GaussianProcessOptions) (*Comparison, error) {
	data, sample, info, err := o.Kernel.sample(x, o.Test, o.Amplitude)
	if err != nil {
		return nil, err
	}
	r := gp.Regression{
		Sample: sample, Noise: cmp.Or(o.Noise, new(big.Rat)), Jitter: o.Jitter,
		Normalize: o.NormalizeTarget, WithNoise: o.WithNoise,
	}
	if r.Y, err = realMatrix(y); err != nil {
		return nil, fmt.Errorf("the targets: %w", err)
	}
	if err := r.Check(); err != nil {
		return nil, err
	}
	return arrayAudit{
		name: gpInfo.Name, data: data, setup: r.Setup(), kernel: info, problem: r.Problem(), layout: r.Layout(),
	}.run(ctx, o.Options, o.Result)
}
