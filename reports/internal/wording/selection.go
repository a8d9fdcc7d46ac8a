package wording

import "github.com/truedigits/truedigits/verify"

// Selection says which routes a report is about.
type Selection[Route any] struct {
	// Answered lists those that gave an answer, if there is a proof to judge them by.
	Answered []Route
	// Shown lists those on the first screen: the reader's results alone, if there are any.
	Shown []Route
	// Judged says that there are, and that their verdicts open the report.
	Judged bool
}

// Select sorts the routes of findings, by whether each has an answer that was measured, and a verdict.
func Select[Route any](findings verify.Findings, routes []Route, has func(Route) (answer, verdict bool)) Selection[Route] {
	s := Selection[Route]{Judged: len(verify.Judgements(findings)) > 0}
	for _, r := range routes {
		answer, verdict := has(r)
		if answer {
			s.Answered = append(s.Answered, r)
		}
		if answer && (verdict || !s.Judged) {
			s.Shown = append(s.Shown, r)
		}
	}
	return s
}
