package verify

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/kernel"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

const (
	routeSMO        = "smo"
	routeSMOCache32 = "smo-cache32"
	routeKKT        = "kkt"
)

var svmAlgorithms = map[string]string{
	routeSMO:        "SMO with second-order working sets",
	routeSMOCache32: "the same SMO on kernel rows rounded to float32, as LIBSVM caches them",
	routeKKT:        "the KKT system of the true support set, from the rounded kernel matrix, by LU in float64",
	resultRoute:     "the model that was given",
}

// startRoutes starts the routes that do not need the reference.
func (a *svmAudit) startRoutes(ctx context.Context) {
	single := a.Precision == Float32
	a.machineKernel = parallel.Start(ctx, func() (*mat.Dense, error) {
		k := a.problem.Kernel.Floats(ctx, a.data.Dense, nil, kernel.Arithmetic{Float32: single, Expanded: true})
		if _, _, found := machine.FirstNonFinite(k); found {
			return nil, errors.New("the kernel matrix overflowed")
		}
		return k, nil
	})
	a.smoRuns = map[string]func() ([2]svm.Run, error){}
	for _, name := range a.Routes {
		if name == routeKKT {
			continue
		}
		settings := svm.SMOSettings{Float32: single, Cache32: name == routeSMOCache32, Tolerance: a.Tolerance, MaxIterations: a.MaxIterations}
		a.smoRuns[name] = parallel.Start(ctx, func() (runs [2]svm.Run, err error) {
			k, err := a.machineKernel()
			if err == nil {
				runs[0], runs[1], err = svm.SMO(ctx, k, a.problem.Y, a.problem.Cost(), settings)
			}
			return runs, err
		})
	}
}

// answer returns a route's model, and for SMO the run that went on from it.
func (a *svmAudit) answer(ctx context.Context, route *SVMRoute, reference *svm.Reference) (svm.Model, *svm.Run, error) {
	switch route.Name {
	case resultRoute:
		route.Precision = cmp.Or(a.Result.Precision, Float64)
		checked := *a.result
		if a.Result.Bias == nil {
			route.NotChecked, checked.Bias = []string{"bias"}, 0
		}
		if !checked.Finite() {
			return checked, nil, errors.New("it holds NaN or Inf")
		}
		return *a.result, nil, nil
	case routeKKT:
		if reference == nil {
			return svm.Model{}, nil, errors.New("it needs the true support set")
		}
		m, err := parallel.Start(ctx, func() (svm.Model, error) {
			k, err := a.machineKernel()
			if err != nil {
				return svm.Model{}, err
			}
			return reference.Direct(k)
		})()
		return m, nil, err
	}
	runs, err := a.smoRuns[route.Name]()
	if err == nil {
		route.Iterations, route.Stop = runs[0].Iterations, string(runs[0].Stop)
	}
	return runs[0].Model, &runs[1], err
}

// measureRoutes fills in the routes and the gates. The reference is nil if it was not proved.
func (a *svmAudit) measureRoutes(ctx context.Context, f *SVMFindings, reference *svm.Reference, digits int) {
	var measured []*svm.Errors
	var answers []*SVMAnswer
	for k, name := range routesWithResult(a.Routes, a.result != nil) {
		route := SVMRoute{Name: name, Algorithm: svmAlgorithms[name], Precision: a.Precision}
		var e *svm.Errors
		if m, runOn, err := a.answer(ctx, &route, reference); err != nil {
			route.Error = err.Error()
		} else if reference != nil && ctx.Err() == nil {
			e = reference.Measure(ctx, m, route.Precision.Epsilon())
			route.Answer = describeAnswer(m, e, route, reference, digits)
			if runOn != nil {
				route.RunOn = describeRunOn(*runOn, reference.Measure(ctx, runOn.Model, route.Precision.Epsilon()), digits)
			}
			if route.Cause = route.cause(f.TrustDigits, f.Tolerance); route.Cause == CauseIterations && name == routeSMOCache32 && a.convergesEasily(routeSMO) {
				route.Cause = CauseRounding
			}
			measured, answers = append(measured, e), append(answers, route.Answer)
		}
		if f.Routes = append(f.Routes, route); k == 0 {
			f.Gates = a.judgeRoute(route, e, reference)
		}
	}
	if reference != nil && a.testLabels != nil {
		var flips []svm.Flips
		flips, f.Reference.TestMisclassified = reference.Predict(ctx, a.test, a.testLabels, measured)
		for k, answer := range answers {
			answer.Test = (*Predictions)(&flips[k])
		}
	}
}

// convergesEasily reports whether an SMO route was run and needed under a tenth of the cap.
func (a *svmAudit) convergesEasily(name string) bool {
	if a.smoRuns[name] == nil {
		return false
	}
	runs, err := a.smoRuns[name]()
	return err == nil && runs[0].Stop == svm.Converged && runs[0].Iterations < a.MaxIterations/10
}

func modelDigits(e *svm.Errors, most int) Number {
	return min(digitsOf(e.Weights, most), digitsOf(e.Decisions, most))
}

// measuredNumber is numberOf, but 0 for a quantity too small to tell from 0, and
// undefined for one whose enclosure is too wide to say that.
func measuredNumber(x precision.Ball) Number {
	switch {
	case x.Sign() != 0:
		return numberOf(x)
	case x.MaxAbs().Less(precision.Pow2(-40)):
		return 0
	}
	return undefined
}

func describeAnswer(m svm.Model, e *svm.Errors, route SVMRoute, reference *svm.Reference, digits int) *SVMAnswer {
	answer := &SVMAnswer{
		Digits: modelDigits(e, digits), Bias: Number(m.Bias), BiasError: measuredNumber(e.Bias),
		WeightError: measuredNumber(e.Weights), DecisionError: measuredNumber(e.Decisions),
		Objective: measuredNumber(e.Objective), ObjectiveError: measuredNumber(e.ObjectiveError),
		KKTViolation: measuredNumber(e.Violation), EqualityResidual: measuredNumber(e.Equality), BoxViolation: measuredNumber(e.Box),
		DualityGap: measuredNumber(e.Gap), BackwardError: measuredNumber(e.Backward) / Number(route.Precision.Epsilon()),
		Gained: e.Gained, Lost: e.Lost, Training: Predictions(e.Training),
	}
	if math.IsNaN(m.Bias) {
		answer.BiasError = undefined
	}
	for i, alpha := range m.Alpha {
		if answer.Alpha = append(answer.Alpha, Number(alpha)); reference.SumsUnique == svm.Unique {
			answer.AlphaErrors = append(answer.AlphaErrors, measuredNumber(e.Alpha[i]))
		}
	}
	return answer
}

func describeRunOn(run svm.Run, e *svm.Errors, digits int) *SVMRunOn {
	return &SVMRunOn{Iterations: run.Iterations, Stop: string(run.Stop), Digits: modelDigits(e, digits), WeightError: measuredNumber(e.Weights)}
}

// cause says why a route that has an answer lost digits.
func (r SVMRoute) cause(trusted, tolerance Number) Cause {
	switch {
	case r.Answer.Digits >= trusted || r.Name == resultRoute:
		return ""
	case r.Name == routeKKT:
		return CauseForming
	case r.RunOn.Digits >= min(r.Answer.Digits+1, trusted):
		return CauseTolerance
	case r.Stop == string(svm.Capped):
		return CauseIterations
	case r.RunOn.Stop == string(svm.Capped) && r.Answer.KKTViolation < 10*tolerance: // else rounding hid the violation from it
		return CauseIterations
	}
	return CauseRounding
}
