package reports

import (
	"fmt"
	"reflect"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/wording/batch"
	"github.com/truedigits/truedigits/reports/internal/wording/comparison"
	"github.com/truedigits/truedigits/reports/internal/wording/flow"
	"github.com/truedigits/truedigits/reports/internal/wording/lstsq"
	"github.com/truedigits/truedigits/reports/internal/wording/spectrum"
	"github.com/truedigits/truedigits/reports/internal/wording/studies"
	"github.com/truedigits/truedigits/reports/internal/wording/svm"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// audits has a row for each value of Header.Audit. Read, Write, Figures, the
// JSON Schema and the tests all follow it.
var audits = map[string]audit{
	"svd":           auditOf(spectrum.Check, spectrum.Describe),
	"eig":           auditOf(spectrum.Check, spectrum.Describe),
	"pca":           auditOf(spectrum.Check, spectrum.Describe),
	"kpca":          auditOf(spectrum.Check, spectrum.Describe),
	"flow":          auditOf(flow.Check, flow.Describe),
	"lstsq":         auditOf(lstsq.Check, lstsq.Describe),
	"svm":           auditOf(svm.Check, svm.Describe),
	"product":       auditOf(comparison.Check, comparison.Describe),
	"solve":         auditOf(comparison.Check, comparison.Describe),
	"complex-lstsq": auditOf(comparison.Check, comparison.Describe),
	"batch":         auditOf(batch.Check, batch.Describe),
	"study":         auditOf(studies.Check, studies.Describe),
	"gp":            auditOf(comparison.Check, comparison.Describe),
	"kernel-flow":   auditOf(comparison.Check, comparison.Describe),
}

// audit is what this package knows of one kind of findings.
type audit struct {
	// findings is the struct type, a pointer to which is a verify.Findings.
	findings reflect.Type
	check    func(verify.Findings) error
	describe func(verify.Findings) *doc.Document
}

// auditOf makes a row of audits. Findings can come from an edited file, so check
// must refuse any that describe cannot show, such as lists of unequal length.
// Enclosures and gates are already checked, and describe need not set Head.
func auditOf[F verify.Findings](check func(F) error, describe func(F) *doc.Document) audit {
	return audit{
		findings: reflect.TypeFor[F]().Elem(),
		check:    func(f verify.Findings) error { return check(f.(F)) },
		describe: func(f verify.Findings) *doc.Document { return describe(f.(F)) },
	}
}

// auditFor returns the row for f, once f is known to be consistent.
func auditFor(f verify.Findings) (audit, error) {
	head := f.Head()
	a, ok := audits[head.Audit]
	if !ok || reflect.TypeOf(f) != reflect.PointerTo(a.findings) {
		return audit{}, fmt.Errorf("%T is not the findings of an audit named %s", f, words.Excerpt(head.Audit))
	}
	for i, g := range head.Gates {
		if g.Verdict != verify.Pass && g.Verdict != verify.Fail && g.Verdict != verify.Undecided {
			return audit{}, fmt.Errorf("gates[%d].verdict is %s, not pass, fail or undecided", i,
				words.Excerpt(string(g.Verdict)))
		}
	}
	if err := checkEnclosures(f); err != nil {
		return audit{}, err
	}
	return a, a.check(f)
}

func documentOf(f verify.Findings) (*doc.Document, error) {
	a, err := auditFor(f)
	if err != nil {
		return nil, fmt.Errorf("inconsistent findings: %w", err)
	}
	d := a.describe(f)
	d.Head = f.Head()
	d.Judgements = verify.Judgements(f)
	return d, nil
}
