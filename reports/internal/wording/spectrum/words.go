package spectrum

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/lists"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/wording"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

func (s spectrum) verdict() []doc.Note {
	if !s.Reference.Certified {
		return nil
	}
	notes := []doc.Note{s.trust(), s.advice(), s.definiteness()}
	if s.Judged { // the verdicts have said the rest
		notes = notes[2:]
	}
	return slices.DeleteFunc(notes, func(n doc.Note) bool { return n.Text == "" })
}

// trust says how many components each route gets right.
func (s spectrum) trust() doc.Note {
	if len(s.Routes) == 0 {
		return doc.Note{Text: "Only the true answer was computed."}
	}
	if len(s.Answered) == 0 {
		return doc.Note{Text: "No route gave an answer.", Tone: doc.Bad}
	}
	n := len(s.Reference.Values)
	all := "all " + words.Count(n, "component")
	if n == 1 {
		all = "the one component"
	}
	isWhole := func(r verify.SpectrumRoute) bool { return r.TrustedComponents == n && hasVectors(r) }
	if !slices.ContainsFunc(s.Answered, func(r verify.SpectrumRoute) bool { return !isWhole(r) }) {
		return doc.Note{Text: s.allRight(all), Tone: doc.Good}
	}
	var clauses []string
	for k, r := range s.Answered {
		count, of := s.gets(r), ""
		if k == 0 && r.TrustedComponents < n {
			of = " of the " + words.Count(n, "component")
		} else if k == 0 {
			count = all
		}
		if !hasVectors(r) {
			of += " (values only)"
		}
		if k == 0 {
			clauses = append(clauses, fmt.Sprintf("The route %s gets %s%s right to %s", r.Name, count, of,
				strings.Replace(number.CorrectDigits(s.TrustDigits), "correct ", "", 1)))
		} else {
			clauses = append(clauses, fmt.Sprintf("%s gets %s%s", r.Name, count, of))
		}
	}
	return doc.Note{Text: strings.Join(clauses, "; ") + "."}
}

// gets is how many components a route gets right, in words.
func (s spectrum) gets(r verify.SpectrumRoute) string {
	switch r.TrustedComponents {
	case 0:
		return "none"
	case len(s.Reference.Values):
		return "all"
	case 1:
		return "the first"
	}
	return fmt.Sprint("the first ", r.TrustedComponents)
}

func (s spectrum) allRight(all string) string {
	fewest := func(r verify.SpectrumRoute) int {
		return int(min(float64(s.fewestDigits(r)), 1-math.Log10(s.precisionOf(r).Epsilon())))
	}
	first := s.Answered[0]
	if len(s.Answered) == 1 {
		return fmt.Sprintf("The route %s gets %s right, to at least %s.", first.Name, all, words.Count(fewest(first), "digit"))
	}
	clauses := []string{first.Name + " to at least " + words.Count(fewest(first), "digit")}
	for _, r := range s.Answered[1:] {
		clauses = append(clauses, fmt.Sprint(r.Name, " to ", fewest(r)))
	}
	if len(s.Answered) < len(s.Routes) {
		return fmt.Sprintf("The routes that answer get %s right: %s.", all, words.List(clauses))
	}
	return fmt.Sprintf("Every route gets %s right: %s.", all, words.List(clauses))
}

// fewestDigits is for a route whose components are all trusted, so that an error which is
// not known closely still has the trusted digits.
func (s spectrum) fewestDigits(r verify.SpectrumRoute) verify.Number {
	fewest := verify.Number(math.Inf(1))
	for _, c := range r.Values {
		if !c.Digits.Defined() || !c.ClusterSin.Defined() {
			return s.TrustDigits
		}
		fewest = min(fewest, c.Digits, number.DigitsOf(c.ClusterSin))
	}
	return fewest
}

// patient is the route that advice is for: the user's own, or else the one that
// kept fewest. There is none unless it lost components.
func (s spectrum) patient() (worst verify.SpectrumRoute, found bool) {
	for _, r := range s.Answered {
		if r.Name == wording.ResultRoute {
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
	for _, r := range s.Answered {
		candidates = append(candidates,
			verify.Remedy{Change: "use the " + r.Name + " route", TrustedComponents: r.TrustedComponents})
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

func (s spectrum) advice() doc.Note {
	patient, found := s.patient()
	if !found {
		return doc.Note{}
	}
	best := s.cure(patient)
	n := doc.Note{Text: s.diagnosis(patient), Tone: doc.Doubtful}
	if patient.Blame == verify.BlameAlgorithm {
		n.Tone = doc.Bad
	}
	if best != "" {
		n.Text += " Remedy: " + words.Sentence(best)
	} else if len(s.Remedies) > 0 {
		n.Text += " No change that was tried keeps more."
	}
	return n
}

func (s spectrum) diagnosis(r verify.SpectrumRoute) string {
	switch step := s.step(r); {
	case r.Blame == verify.BlameProblem && r.TrustedComponents == 0:
		return "Even the first is too sensitive to rounding: " + r.Name + " is not at fault."
	case r.Blame == verify.BlameProblem:
		return "The next is too sensitive to rounding: " + r.Name + " is not at fault."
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
func (s spectrum) definiteness() doc.Note {
	ref := s.Reference
	matrix := "The matrix"
	if s.Kernel != nil {
		matrix = "The kernel matrix"
	}
	negatives := fmt.Sprintf("%s, down to %s", words.Count(s.signs("-"), "proved negative eigenvalue"),
		number.Truth(s.truth(len(ref.Values)-1), 2))
	switch ref.Definiteness {
	case "":
		return doc.Note{}
	case "indefinite":
		return doc.Note{
			Text: fmt.Sprintf("%s is really indefinite, not by rounding: %s.", matrix, negatives),
			Tone: doc.Doubtful,
		}
	case "indefinite at rounding level":
		return doc.Note{
			Text: fmt.Sprintf("%s is indefinite only at the level of rounding its entries: %s.", matrix, negatives),
			Tone: doc.Doubtful,
		}
	case "undecided":
		if ref.Quick && ref.Unresolved > 0 {
			return doc.Note{Text: "Definiteness is undecided: --quick proves only the eigenvalues that it needs.", Detail: true}
		}
		return doc.Note{
			Text: fmt.Sprintf("Definiteness is undecided: %s too near zero to prove a sign, and %d proved negative.",
				words.Count(s.signs("?"), "eigenvalue"), s.signs("-")),
		}
	}
	text := matrix + " is proved " + ref.Definiteness
	var fooled []string
	for _, r := range s.Shown {
		if r.SpuriousNegatives > 0 {
			fooled = append(fooled, r.Name)
		}
	}
	if len(fooled) > 0 && strings.HasPrefix(ref.Definiteness, "positive") {
		text += ", but made indefinite by rounding in " + words.List(fooled)
	}
	return doc.Note{Text: text + "."}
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
	if s.Judged { // a verdict has its own notes, and the routes are beside the point
		return nil
	}
	var warnings []string
	for _, r := range s.Routes {
		if r.Error != "" {
			warnings = append(warnings, words.Sentence(r.Name+" gave no answer: "+r.Error))
		}
		if len(r.NotChecked) > 0 {
			warnings = append(warnings, words.Sentence("Not checked in "+r.Name+": "+strings.Join(r.NotChecked, "; ")))
		}
	}
	return warnings
}

// causes names each route's algorithm, and says whose fault its loss is.
func (s spectrum) causes() []doc.Note {
	var notes []doc.Note
	previous := ""
	for _, r := range s.Answered {
		if r.Verdict != nil {
			continue
		}
		n := doc.Note{Label: r.Name, Text: s.blame(r), Tone: wording.BlameTone(r.Blame), Detail: s.Judged}
		if n.Text != "" && n.Text == previous {
			n.Text = "Likewise."
		} else {
			previous = n.Text
		}
		if r.Algorithm != "" {
			n.Text = strings.TrimSpace(words.Sentence(r.Algorithm) + " " + n.Text)
		}
		notes = append(notes, n)
		if text := s.measuredSteps(r); text != "" {
			notes = append(notes, doc.Note{Label: r.Name, Text: text, Detail: true})
		}
	}
	if text := s.rounding(); text != "" {
		notes = append(notes, doc.Note{Label: "input", Text: text, Detail: s.Judged})
	}
	return notes
}

func (s spectrum) blame(r verify.SpectrumRoute) string {
	text := map[verify.Blame]string{verify.BlameProblem: "Normal loss",
		verify.BlameAlgorithm: "Avoidable loss"}[r.Blame]
	if step := s.step(r); step != "" {
		text = cmp.Or(text, "Loss") + ", from " + step
	}
	if text != "" {
		text += "."
	}
	if r.SpuriousNegatives > 0 {
		text += fmt.Sprintf(" %s falsely negative.", words.Count(r.SpuriousNegatives, "eigenvalue"))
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
			errors = append(errors, stepNames[i]+" "+number.Rough(x))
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
		return fmt.Sprintf("Storing it in %s keeps at least %s of every value.", s.Precision,
			number.CorrectDigits(s.TrustDigits))
	}
	// The smallest value moves most; among eigenvalues it need not be the last.
	worst := r.TrustedValues
	for i := worst; i <= last; i++ {
		if x := lists.At(r.RelErrors, i, number.Undefined); x.Defined() &&
			x > lists.At(r.RelErrors, worst, number.Undefined) {
			worst = i
		}
	}
	return fmt.Sprintf("Storing it in %s already leaves only %s with %s, and moves %s%d from %s to %s.", s.Precision,
		words.Count(r.TrustedValues, "leading value"), number.CorrectDigits(s.TrustDigits), s.symbol(), worst+1,
		number.Truth(r.Exact[worst], 2), number.Truth(lists.At(r.Stored, worst, verify.Enclosure{}), 2))
}

func (s spectrum) proved() []doc.Note {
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
		text += " is " + number.Power(ref.Log10Condition)
	}
	notes := []doc.Note{{Text: text + "."}}
	if ref.Unresolved > 0 && ref.Quick {
		notes = append(notes, doc.Note{Text: "A quick proof only bounds what the result lacks: " +
			words.Count(ref.Unresolved, "value") + "."})
	} else if ref.Unresolved > 0 {
		notes = append(notes, doc.Note{Tone: doc.Doubtful, Text: fmt.Sprintf(
			"Unresolved at the precision cap: %s, bounded but not proved to %s.",
			words.Count(ref.Unresolved, "value"), words.Count(ref.Digits, "digit"))})
	}
	if ref.MaxSin.Defined() {
		notes = append(notes,
			doc.Note{Detail: true, Text: "Each reference vector of a resolved value is within a sine of " +
				number.UpperBound(ref.MaxSin) + " of the true vector, " +
				"or of the true subspace if values agree to all the reference's digits."})
	}
	return append(notes,
		doc.Note{Detail: true, Text: "Predicted digits, backward errors and orthogonality are estimates, not proofs."})
}
