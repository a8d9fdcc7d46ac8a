package verify

import (
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// namedError is an error that a gate looks at.
type namedError struct {
	name  string
	error precision.Ball
}

// gates judges a route. Its errors are nil if it failed or there is no reference.
func (a *svmAudit) gates(route SVMRoute, e *svm.Errors, reference *svm.Reference) []Gate {
	var gates []Gate
	for _, g := range []Gate{{Name: "min-digits", Limit: Number(a.MinDigits)}, {Name: "max-backward-error", Limit: Number(a.MaxBackwardError)}} {
		switch g.Route = route.Name; {
		case g.Limit == 0:
			continue
		case reference == nil:
			g.Verdict, g.Detail = Undecided, "the reference was not proved"
		case e == nil:
			g.Verdict, g.Detail = Fail, "the route gave no answer: "+route.Error
		case g.Name == "min-digits":
			g.judgeDigits(forwardErrors(route, e, reference))
		default:
			inEpsilons := e.Backward.Div(precision.FromFloat64(route.Precision.Epsilon()), errorBits)
			g.Verdict = judge(inEpsilons.MinAbs(), inEpsilons.MaxAbs(), precision.FromFloat64(a.MaxBackwardError))
			g.Detail = fmt.Sprintf("the KKT conditions are violated by %.3g ε of the terms summed", measuredNumber(inEpsilons))
		}
		gates = append(gates, g)
	}
	return gates
}

// forwardErrors lists what must have the digits. Where α may not be unique, a
// model must instead be feasible and have the true w and objective.
func forwardErrors(route SVMRoute, e *svm.Errors, reference *svm.Reference) []namedError {
	var list []namedError
	if reference.SumsUnique == svm.Unique {
		for i, relError := range e.Alpha {
			list = append(list, namedError{fmt.Sprintf("α of row %d", i+1), relError})
		}
	} else {
		list = append(list, namedError{"w", e.Weights}, namedError{"the objective", e.ObjectiveError})
	}
	if reference.AlphaUnique != svm.Unique {
		list = append(list, namedError{"the constraints on α", e.Infeasibility})
	}
	if !slices.Contains(route.NotChecked, "bias") {
		list = append(list, namedError{"the bias", e.Bias})
	}
	return list
}

// judgeDigits records the first error that is too large, or else the largest.
func (g *Gate) judgeDigits(errs []namedError) {
	limit, worst := tenToMinus(float64(g.Limit)), errs[0]
	describe := func(e namedError) string {
		return fmt.Sprintf("the relative error of %s is %.2g", e.name, measuredNumber(e.error))
	}
	for _, e := range errs {
		g.record(judge(e.error.MinAbs(), e.error.MaxAbs(), limit), func() string { return describe(e) })
		if worst.error.MaxAbs().Less(e.error.MaxAbs()) {
			worst = e
		}
	}
	if g.Verdict == Pass {
		g.Detail = describe(worst) + ", the largest"
	}
}
