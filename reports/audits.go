package reports

import (
	"fmt"
	"reflect"

	"github.com/truedigits/truedigits/verify"
)

// audits has a row for each value of Header.Audit. Read, Write, Figures, the
// JSON Schema and the tests all follow it.
var audits = map[string]audit{
	"svd":   auditOf(checkSpectrum, spectrumDocument),
	"eig":   auditOf(checkSpectrum, spectrumDocument),
	"pca":   auditOf(checkSpectrum, spectrumDocument),
	"kpca":  auditOf(checkSpectrum, spectrumDocument),
	"flow":  auditOf(checkTrajectory, trajectoryDocument),
	"lstsq": auditOf(checkFit, fitDocument),
	"svm":   auditOf(checkSVM, svmDocument),
	"study": auditOf(checkStudy, studyDocument),
}

// audit is what this package knows of one kind of findings.
type audit struct {
	// findings is the struct type, a pointer to which is a verify.Findings.
	findings reflect.Type
	check    func(verify.Findings) error
	describe func(verify.Findings) *document
}

// auditOf makes a row of audits. Findings can come from an edited file, so check
// must refuse any that describe cannot show, such as lists of unequal length.
// Enclosures and gates are already checked, and describe need not set head.
func auditOf[F verify.Findings](check func(F) error, describe func(F) *document) audit {
	return audit{
		findings: reflect.TypeFor[F]().Elem(),
		check:    func(f verify.Findings) error { return check(f.(F)) },
		describe: func(f verify.Findings) *document { return describe(f.(F)) },
	}
}

// auditFor returns the row for f, once f is known to be consistent.
func auditFor(f verify.Findings) (audit, error) {
	head := f.Head()
	a, ok := audits[head.Audit]
	if !ok || reflect.TypeOf(f) != reflect.PointerTo(a.findings) {
		return audit{}, fmt.Errorf("%T is not the findings of an audit named %s", f, excerpt(head.Audit))
	}
	for i, g := range head.Gates {
		if g.Verdict != verify.Pass && g.Verdict != verify.Fail && g.Verdict != verify.Undecided {
			return audit{}, fmt.Errorf("gates[%d].verdict is %s, not pass, fail or undecided", i, excerpt(string(g.Verdict)))
		}
	}
	if err := checkEnclosures(f); err != nil {
		return audit{}, err
	}
	return a, a.check(f)
}

func documentOf(f verify.Findings) (*document, error) {
	a, err := auditFor(f)
	if err != nil {
		return nil, fmt.Errorf("inconsistent findings: %w", err)
	}
	d := a.describe(f)
	d.head = f.Head()
	return d, nil
}
