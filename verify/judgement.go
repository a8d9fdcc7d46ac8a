package verify

import (
	"encoding/json"

	"github.com/truedigits/truedigits/verify/internal/audit"
)

// Judgement is the verdict on a result: the answer to "is mine right?". Its Digits
// are proved. Its Kind and Cause also rest on an estimate of the backward error, and
// on how the errors look.
type Judgement struct {
	Kind Kind `json:"kind"`
	// Cause is the known way in which the result lost digits, or null.
	Cause Loss `json:"cause"`
	// Digits is the least that any part of the result is proved to have, for the
	// problem as it was posed.
	Digits Number `json:"digits"`
	// Precision is the format whose ε was used.
	Precision Precision `json:"precision"`
	// Flags are the arguments that, added to the command, pose the problem that the
	// result answers. They are empty if that is this one.
	Flags []string `json:"flags"`
	// Summary says it all in plain words, and Notes what else a reader should know.
	Summary string   `json:"summary"`
	Notes   []string `json:"notes,omitempty"`
	// Gaps has any of "missing", "unused" and "coarser": what Options.Strict fails. Notes
	// says which arrays.
	Gaps []string `json:"gaps,omitempty"`
	// Route is "result", or "result-2" and so on, and Source says where that is from.
	Route  string `json:"route"`
	Source string `json:"source,omitempty"`
	// Remedy is a change that was run on this input and did better than the result.
	Remedy *Advice `json:"remedy,omitempty"`
	// Settings are the remedy as parameters of a scikit-learn estimator, where it has them.
	Settings map[string]any `json:"settings,omitempty"`
}

// Kind is the class of a [Judgement].
type Kind string

// The kinds of judgement.
const (
	// KindRight: the result has TrustDigits digits throughout, and is backward stable
	// or lost the rest in a known way.
	KindRight Kind = "right"
	// KindLimited: it lacks digits, but is backward stable in its own precision and was
	// not cut off. The problem is at fault.
	KindLimited Kind = "limited"
	// KindAvoidable: it lacks digits, which it lost in a known way.
	KindAvoidable Kind = "avoidable"
	// KindOtherProblem: it is right or limited for a neighbouring problem.
	KindOtherProblem Kind = "other-problem"
	// KindWrong: it is unstable for no known reason, however many digits it has.
	KindWrong Kind = "wrong"
	// KindUndecided: it cannot be judged with these enclosures.
	KindUndecided Kind = "undecided"
)

// Loss is a known way of losing digits. The empty one is null in JSON.
type Loss string

// The known losses.
const (
	LossGram      Loss = "gram"      // going through XᵀX
	LossOnePass   Loss = "one-pass"  // centring after the products are summed
	LossDistances Loss = "distances" // ‖x − y‖² as ‖x‖² − 2x·y + ‖y‖²
	LossCutoff    Loss = "cutoff"    // dropping small singular values that are not zero
	LossPrecision Loss = "precision" // a lower precision than the result's type shows
	LossTolerance Loss = "tolerance" // an iteration or a sketch that stopped early
	LossCache32   Loss = "cache32"   // LIBSVM's kernel values in float32
	LossSolver    Loss = "solver"    // an algorithm that is not stable here
)

// MarshalJSON writes the empty Loss as null.
func (l Loss) MarshalJSON() ([]byte, error) {
	if l == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(l))
}

// Advice is a change that was run on the input, and what it gave.
type Advice struct {
	// Change says what to do, and Flags repeat the run from the command line.
	Change string `json:"change"`
	Flags  string `json:"flags,omitempty"`
	// Precision is the format that it ran in: the result's, unless Change raises it.
	Precision Precision `json:"precision"`
	// Digits is the least that any part of the answer then has.
	Digits Number `json:"digits"`
	// ChangesProblem says that the true answer is then another one.
	ChangesProblem bool `json:"changes_problem"`
}

// judgementOf is nil for a route.
func judgementOf[A, M any](a *audit.Attempt[A, M]) *Judgement {
	v := a.Verdict
	if v == nil {
		return nil
	}
	j := &Judgement{
		Kind: Kind(v.Kind), Cause: Loss(v.Cause), Digits: Number(v.Digits), Precision: Precision(a.Format),
		Flags: append([]string{}, v.Flags...), Summary: v.Summary, Notes: v.Notes, Gaps: v.Gaps,
		Route: a.Name, Source: v.Source,
	}
	if r := v.Remedy; r != nil {
		j.Settings = r.Settings
		j.Remedy = &Advice{
			Change: r.Advice, Flags: r.Flags, Precision: Precision(r.Format), Digits: Number(r.Digits),
			ChangesProblem: r.ChangesProblem,
		}
	}
	return j
}

// Judgements lists the verdicts on the results that some findings hold, in order.
func Judgements(f Findings) []*Judgement {
	var list []*Judgement
	for _, r := range routesOf(f) {
		if r.verdict != nil {
			list = append(list, r.verdict)
		}
	}
	return list
}

// routeSummary is what any audit's findings say of a route.
type routeSummary struct {
	name      string
	precision Precision
	verdict   *Judgement
	// digits has the correct digits of each part that was checked.
	digits []Number
}

// routesOf is empty for findings that have no routes, such as a study's.
func routesOf(f Findings) []routeSummary {
	if audited, ok := f.(interface{ routeSummaries() []routeSummary }); ok {
		return audited.routeSummaries()
	}
	return nil
}
