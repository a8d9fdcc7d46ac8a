package reports

import (
	"strings"
	"testing"
)

func TestSVMReportsSayWhatHappened(t *testing.T) {
	saved := savedReports(t)
	for name, phrases := range map[string][]string{
		"svm": {
			"smo-cache32 flips 4", "What helps: centre the features (--center), which leaves the true classifier as it is",
			"Rounding is to blame: it reported convergence with a true KKT violation of 6", "exact rational arithmetic",
		},
		"svm-degenerate": {"‖w‖ = 0", "α is not unique", "had not converged at the cap", "What helps: standardise"},
		"svm-classes":    {"Your SVM is right", "3 classes", "flips none of 4 predictions", `Support vectors: "b" against "c"`},
		"svm-nonconvex":  {"reference NOT proved", "non-convex", "cannot be judged"},
	} {
		text := strings.Join(strings.Fields(report(t, read(t, saved[name]), Text, Options{All: true})), " ")
		for _, phrase := range phrases {
			if !strings.Contains(text, phrase) {
				t.Errorf("%s lacks %q:\n%s", name, phrase, text)
			}
		}
	}
}
