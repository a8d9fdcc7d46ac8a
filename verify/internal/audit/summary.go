package audit

// The verdict in words that need no glossary.

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// summary says whether a result is right, how many digits it has and in which
// precision, why, and what to change.
func (o *Outcome[A, M]) summary(a *Attempt[A, M]) string {
	v, yours := a.Verdict, "Your "+o.problem.Subject
	if o.Reference == nil {
		return yours + " could not be judged, because the true answer was not proved."
	}
	if a.Failure != nil {
		return sentence(fmt.Sprintf("%s is wrong: %v (%s)", yours, a.Failure, a.Format)) + o.advice(v.Remedy)
	}
	shortfall := cmp.Or(a.Shortfall, o.worstPart(a))
	var text string
	switch {
	case v.Kind == Right && v.Cause == "":
		text = fmt.Sprintf("%s is right: %s (%s)", yours, o.allParts(a), a.Format)
	case v.Kind == Right:
		text = fmt.Sprintf("%s is right: %s (%s). It could have more: %s", yours, o.allParts(a), a.Format, v.Why)
	case v.Kind == Limited:
		why := cmp.Or(a.Sensitivity, "the problem is too sensitive to rounding for more")
		text = fmt.Sprintf("%s is computed soundly, but %s (%s): %s", yours, shortfall, a.Format, why)
	case v.Kind == OtherProblem:
		text = fmt.Sprintf("%s is %s (%s), but for another problem: %s. Add %s",
			yours, fareThere(v.there), a.Format, v.neighbour, strings.Join(v.Flags, " "))
	case v.Kind == Avoidable && v.Flags != nil:
		text = fmt.Sprintf("%s is for another problem: %s. Add %s. There it has %s (%s), and %s",
			yours, v.neighbour, strings.Join(v.Flags, " "), correctDigits(v.there.Digits), a.Format, v.Why)
	case v.Kind == Avoidable:
		text = fmt.Sprintf("%s lost digits that it need not lose: %s (%s), and %s", yours, shortfall, a.Format, v.Why)
	case v.Kind == Wrong:
		flaw := cmp.Or(a.Flaw, fmt.Sprintf("it is %s times as far off as rounding allows", Roughly(a.Backward/a.StableLimit)))
		text = fmt.Sprintf("%s is wrong: %s (%s), and %s", yours, o.worstPart(a), a.Format, flaw)
	case v.neighbour != "":
		text = fmt.Sprintf("%s could not be judged (%s): it looks like the answer to another problem, "+
			"which was not proved: %s", yours, a.Format, v.neighbour)
		if v.Flags != nil {
			text += ". Add " + strings.Join(v.Flags, " ") + " to see why"
		}
	default:
		text = fmt.Sprintf("%s could not be judged (%s): %s", yours, a.Format, o.doubt(a))
	}
	return sentence(text) + o.advice(v.Remedy)
}

// shownDigits is no more than the format holds: an error of 0 is luck, not precision.
func shownDigits(digits, most float64) int { return int(min(digits, most+1)) }

func (o *Outcome[A, M]) allParts(a *Attempt[A, M]) string {
	digits := "at least " + correctDigits(float64(shownDigits(a.Verdict.Digits, a.Format.Digits())))
	switch a.Parts {
	case 0, 1:
		return "it has " + digits
	case 2:
		return fmt.Sprintf("both %s have %s", plural(a.Part), digits)
	}
	return fmt.Sprintf("all %d %s have %s", a.Parts, plural(a.Part), digits)
}

func (o *Outcome[A, M]) worstPart(a *Attempt[A, M]) string {
	worst := a.worst()
	digits := shownDigits(worst.Size.Digits(o.Working), a.Format.Digits())
	return fmt.Sprintf("%s has %s", cmp.Or(worst.place(), "it"), correctDigits(float64(digits)))
}

func (o *Outcome[A, M]) doubt(a *Attempt[A, M]) string {
	if a.Unstable() && a.Untold != "" {
		return o.worstPart(a) + ", and " + a.Untold
	}
	if a.Has(o.TrustDigits) == No {
		return o.worstPart(a) + ", and it is not known whether a stable algorithm would have more"
	}
	limit := TenToMinus(o.TrustDigits)
	for _, x := range a.judged() {
		if x.Size.AtMost(limit) == Unknown {
			text := digitsDetail(x, Unknown, o.TrustDigits)
			if a.Stable() {
				text = "it is computed soundly, but " + text
			}
			return text
		}
	}
	return "nothing in it could be measured"
}

func fareThere(v *Verdict) string {
	if v.Kind == Right {
		return "right"
	}
	return "computed soundly"
}

// advice is the sentence that follows a verdict, with its leading space.
func (o *Outcome[A, M]) advice(r *Remedy) string {
	if r == nil {
		return ""
	}
	gives := correctDigits(float64(shownDigits(r.Digits, r.Format.Digits())))
	if r.Digits < min(o.TrustDigits, 1) {
		gives = fmt.Sprintf("%g digits in %d%% of the answer", o.TrustDigits, 100*r.Trusted/r.Parts)
	}
	if r.ChangesProblem {
		gives += ", of another problem's answer"
	}
	return " " + sentence(r.Advice+": that gives "+gives)
}

func correctDigits(digits float64) string {
	switch whole := int(digits); whole {
	case 0:
		return "no correct digits"
	case 1:
		return "1 correct digit"
	default:
		return fmt.Sprintf("%d correct digits", whole)
	}
}

func plural(noun string) string {
	if stem, found := strings.CutSuffix(noun, "y"); found {
		return stem + "ies"
	}
	return noun + "s"
}

// Roughly prints a factor to two digits.
func Roughly(factor float64) string {
	if factor >= 10 && factor < 1e4 {
		return fmt.Sprintf("%.0f", factor)
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "+Inf", "countless").Replace(fmt.Sprintf("%.2g", factor))
}

// sentence gives a clause its capital and its full stop.
func sentence(clause string) string {
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + clause[size:] + "."
}
