package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/svm"
)

// judgeRoute applies the gates. The errors are nil if the route failed or there is no reference.
func (a *svmAudit) judgeRoute(route SVMRoute, e *svm.Errors, reference *svm.Reference) []Gate {
	if e != nil {
		backward := e.Backward.Div(precision.FromFloat64(route.Precision.Epsilon()), errorBits)
		return a.gates(evidence{route: route.Name, errors: forwardErrors(route, e, reference), backward: backward})
	}
	gates := a.gates(evidence{route: route.Name, failure: cmp.Or(route.Error, "it was not measured")})
	for k := range gates {
		if reference == nil {
			gates[k].Verdict, gates[k].Detail = Undecided, "the reference was not proved"
		}
	}
	return gates
}

// forwardErrors lists what must have the digits. Where α may not be unique, a
// model must instead be feasible and have the true w and objective.
func forwardErrors(route SVMRoute, e *svm.Errors, reference *svm.Reference) []namedError {
	var list []namedError
	if reference.SumsUnique == svm.Unique {
		for i, relError := range e.Alpha {
			list = append(list, namedError{name: fmt.Sprintf("α of row %d", i+1), error: relError})
		}
	} else {
		list = append(list, namedError{name: "w", error: e.Weights}, namedError{name: "the objective", error: e.ObjectiveError})
	}
	if reference.AlphaUnique != svm.Unique {
		list = append(list, namedError{name: "the feasibility of α", error: e.Infeasibility})
	}
	if !slices.Contains(route.NotChecked, "bias") {
		list = append(list, namedError{name: "the bias", error: e.Bias})
	}
	return list
}
