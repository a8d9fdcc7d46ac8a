package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/verify"
)

func (s spectrum) verdict() []note {
	if !s.Reference.Certified {
		return nil
	}
	notes := []note{s.trust()}
	for _, n := range []note{s.advice(), s.definiteness()} {
		if n.text != "" {
			notes = append(notes, n)
		}
	}
	return notes
}

// trust says how many components of each route can be trusted.
func (s spectrum) trust() note {
	if len(s.answered) == 0 {
		return note{text: "No route gave an answer.", tone: bad}
	}
	n := len(s.Reference.Values)
	var fewest, counts []string
	whole := true
	for _, r := range s.answered {
		text := fmt.Sprintf("%s %d", r.Name, r.TrustedComponents)
		if len(r.Values) < n {
			text += fmt.Sprintf(" of its %d", len(r.Values))
		}
		if !hasVectors(r) {
			text += " (values only)"
		}
		fewest, counts = append(fewest, r.Name+" "+digitsText(fewestDigits(r))), append(counts, text)
		whole = whole && r.TrustedComponents == n && hasVectors(r)
	}
	if whole {
		return note{text: "All trusted. Fewest correct digits of any value or vector: " + strings.Join(fewest, ", ") + ".", tone: good}
	}
	return note{text: fmt.Sprintf("Leading components (of %d) with %s: %s.", n, correctDigits(s.TrustDigits), strings.Join(counts, ", "))}
}

func fewestDigits(r verify.SpectrumRoute) verify.Number {
	fewest := verify.Number(math.Inf(1))
	for _, c := range r.Values {
		fewest = min(fewest, c.Digits, digitsOf(c.ClusterSin))
	}
	return fewest
}

// patient is the route that advice is for: the user's own, or else the one that
// kept fewest. There is none unless it lost components.
func (s spectrum) patient() (worst verify.SpectrumRoute, found bool) {
	for _, r := range s.answered {
		if r.Name == resultRoute {
			return r, lostSome(r)
		}
		if lostSome(r) && (!found || r.TrustedComponents < worst.TrustedComponents) {
			worst, found = r, true
		}
	}
	return worst, found
}

// cure returns the route or remedy that was measured to keep most, if it keeps
// more than patient. The proved reference always does, so where the algorithm is
// at fault a better algorithm goes first. Changing the problem comes last.
func (s spectrum) cure(patient verify.SpectrumRoute) string {
	var candidates []verify.Remedy
	for _, r := range s.answered {
		candidates = append(candidates, verify.Remedy{Change: "use the " + r.Name + " route", TrustedComponents: r.TrustedComponents})
	}
	candidates = slices.DeleteFunc(append(candidates, s.Remedies...), func(r verify.Remedy) bool {
		return r.TrustedComponents <= patient.TrustedComponents
	})
	if len(candidates) == 0 {
		return ""
	}
	resort := func(r verify.Remedy) int {
		switch {
		case r.ChangesProblem:
			return 2
		case patient.Blame == verify.BlameAlgorithm && r.UsesReference:
			return 1
		}
		return 0
	}
	best := slices.MinFunc(candidates, func(a, b verify.Remedy) int {
		return cmp.Or(resort(a)-resort(b), cmp.Compare(b.TrustedComponents, a.TrustedComponents))
	})
	if best.ChangesProblem {
		best.Change += ", which changes the problem"
	}
	return best.Change
}

func (s spectrum) advice() note {
	patient, found := s.patient()
	if !found {
		return note{}
	}
	best := s.cure(patient)
	n := note{text: s.diagnosis(patient), tone: doubtful}
	if patient.Blame == verify.BlameAlgorithm {
		n.tone = bad
	}
	if best != "" {
		n.text += " Remedy: " + sentence(best)
	} else if len(s.Remedies) > 0 {
		n.text += " No change that was tried keeps more."
	}
	return n
}

func (s spectrum) diagnosis(r verify.SpectrumRoute) string {
	switch step := s.step(r); {
	case r.Blame == verify.BlameProblem:
		return "The next one is ill-conditioned: " + r.Name + " is not at fault."
	case r.Blame == verify.BlameAlgorithm && step != "":
		return fmt.Sprintf("%s loses digits in %s.", r.Name, step)
	case r.Blame == verify.BlameAlgorithm:
		return r.Name + " loses more digits than another algorithm would."
	}
	return fmt.Sprintf("%s first fails at #%d.", r.Name, r.TrustedComponents+1)
}

func (s spectrum) precisionOf(r verify.SpectrumRoute) verify.Precision {
	return cmp.Or(r.Precision, s.Precision, verify.Float64)
}

// step names the step of r that was measured to be the cause of its loss.
func (s spectrum) step(r verify.SpectrumRoute) string {
	switch r.Cause {
	case verify.CauseInput:
		return "rounding the input to " + string(s.precisionOf(r))
	case verify.CauseSolver:
		if !s.symmetric() && strings.HasPrefix(r.Name, "gram") {
			return "factoring the Gram matrix"
		}
		return "the solver"
	case verify.CauseForming:
		switch {
		case s.Audit == "kpca":
			return "forming the kernel matrix"
		case s.Audit == "pca" && !strings.HasPrefix(r.Name, "gram"):
			return "centring"
		}
		return "forming the Gram matrix"
	}
	return ""
}

// definiteness tells a matrix that is indefinite from one that rounding made so.
func (s spectrum) definiteness() note {
	ref := s.Reference
	matrix := "The matrix"
	if s.Kernel != nil {
		matrix = "The kernel matrix"
	}
	negatives := fmt.Sprintf("%s, down to %s", count(s.signs("-"), "proved negative eigenvalue"), truth(s.truth(len(ref.Values)-1), 2))
	switch ref.Definiteness {
	case "":
		return note{}
	case "indefinite":
		return note{text: fmt.Sprintf("%s is really indefinite, not by rounding: %s.", matrix, negatives), tone: doubtful}
	case "indefinite at rounding level":
		return note{text: fmt.Sprintf("%s is indefinite only at the level of rounding its entries: %s.", matrix, negatives), tone: doubtful}
	case "undecided":
		return note{text: fmt.Sprintf("Definiteness is undecided: %s too near zero to prove a sign, and %d proved negative.",
			count(s.signs("?"), "eigenvalue"), s.signs("-"))}
	}
	text := matrix + " is proved " + ref.Definiteness
	var fooled []string
	for _, r := range s.answered {
		if r.SpuriousNegatives > 0 {
			fooled = append(fooled, r.Name)
		}
	}
	if len(fooled) > 0 && strings.HasPrefix(ref.Definiteness, "positive") {
		text += ", but made indefinite by rounding in " + list(fooled)
	}
	return note{text: text + "."}
}

func (s spectrum) signs(sign string) int {
	n := 0
	for _, got := range s.Reference.Signs {
		if got == sign {
			n++
		}
	}
	return n
}

func (s spectrum) warnings() []string {
	var warnings []string
	for _, r := range s.Routes {
		if r.Error != "" {
			warnings = append(warnings, sentence(r.Name+" gave no answer: "+r.Error))
		}
		if len(r.NotChecked) > 0 {
			warnings = append(warnings, sentence("Not checked in "+r.Name+": "+strings.Join(r.NotChecked, "; ")))
		}
	}
	return warnings
}

// causes names each route's algorithm, and says whose fault its loss is.
func (s spectrum) causes() []note {
	var notes []note
	for _, r := range s.answered {
		n := note{label: r.Name, text: s.blame(r), tone: blameTone(r.Blame)}
		if r.Algorithm != "" {
			n.text = strings.TrimSpace(sentence(r.Algorithm) + " " + n.text)
		}
		notes = append(notes, n)
		if text := s.measuredSteps(r); text != "" {
			notes = append(notes, note{label: r.Name, text: text, detail: true})
		}
	}
	if text := s.rounding(); text != "" {
		notes = append(notes, note{label: "input", text: text})
	}
	return notes
}

func blameTone(blame verify.Blame) tone {
	return map[verify.Blame]tone{verify.BlameNone: good, verify.BlameProblem: doubtful, verify.BlameAlgorithm: bad}[blame]
}

func (s spectrum) blame(r verify.SpectrumRoute) string {
	text := map[verify.Blame]string{verify.BlameProblem: "Normal loss", verify.BlameAlgorithm: "Avoidable loss"}[r.Blame]
	if step := s.step(r); step != "" {
		text = cmp.Or(text, "Loss") + ", from " + step
	}
	if text != "" {
		text += "."
	}
	if r.SpuriousNegatives > 0 {
		text += fmt.Sprintf(" %s falsely negative.", count(r.SpuriousNegatives, "eigenvalue"))
	}
	return strings.TrimSpace(text)
}

// measuredSteps gives the error of each step at the first component that is lost.
func (s spectrum) measuredSteps(r verify.SpectrumRoute) string {
	if !lostSome(r) {
		return ""
	}
	var errors []string
	for i, x := range stepErrors(r.Values[r.TrustedComponents]) {
		if x.Defined() {
			errors = append(errors, stepNames[i]+" "+rough(x))
		}
	}
	if len(errors) == 0 {
		return ""
	}
	return fmt.Sprintf("Relative error of %s%d, the first component not trusted, by step: %s.",
		s.symbol(), r.TrustedComponents+1, strings.Join(errors, ", "))
}

var stepNames = [...]string{"rounding the input", "forming", "solver"}

func stepErrors(c verify.ComponentError) [len(stepNames)]verify.Number {
	return [...]verify.Number{c.InputError, c.FormingError, c.SolverError}
}

// rounding says what storing the exact entries did, before any algorithm ran.
func (s spectrum) rounding() string {
	r := s.Rounding
	if r == nil || len(r.Exact) == 0 {
		return ""
	}
	last := len(r.Exact) - 1
	if r.TrustedValues > last {
		return fmt.Sprintf("Storing it in %s keeps at least %s of every value.", s.Precision, correctDigits(s.TrustDigits))
	}
	// The smallest value moves most; among eigenvalues it need not be the last.
	worst := r.TrustedValues
	for i := worst; i <= last; i++ {
		if x := at(r.RelErrors, i, undefined); x.Defined() && x > at(r.RelErrors, worst, undefined) {
			worst = i
		}
	}
	return fmt.Sprintf("Storing it in %s already leaves only %s with %s, and moves %s%d from %s to %s.",
		s.Precision, count(r.TrustedValues, "leading value"), correctDigits(s.TrustDigits), s.symbol(), worst+1,
		truth(r.Exact[worst], 2), truth(at(r.Stored, worst, verify.Enclosure{}), 2))
}

func (s spectrum) proved() []note {
	ref := s.Reference
	if !ref.Certified {
		return nil
	}
	text := "The rank is not proved"
	if ref.Rank != nil {
		text = fmt.Sprintf("The exact rank is %d of %d", *ref.Rank, len(ref.Values))
	}
	if ref.Log10Condition.Defined() {
		text += "; the condition number"
		if ref.Rank == nil || *ref.Rank < len(ref.Values) {
			text += " of the nonzero part"
		}
		text += " is " + power(ref.Log10Condition)
	}
	notes := []note{{text: text + "."}}
	if ref.Unresolved > 0 {
		notes = append(notes, note{tone: doubtful, text: fmt.Sprintf(
			"Unresolved at the precision cap: %s, bounded but not proved to %s.", count(ref.Unresolved, "value"), count(ref.Digits, "digit"))})
	}
	if ref.MaxSin.Defined() {
		notes = append(notes, note{detail: true, text: "Each reference vector of a resolved value is within a sine of " +
			upperBound(ref.MaxSin) + " of the true vector, or of the true subspace if the value is repeated."})
	}
	return append(notes, note{detail: true, text: "Predicted digits, backward errors and orthogonality are estimates, not proofs."})
}
