// Package wording holds what the reports of several audits share. Each kind of
// findings has its own package below this one, with two functions: Check refuses
// findings that cannot be shown, and Describe turns the others into a
// doc.Document. Sentences are in words.go there, and tables, figures and the CSV
// in files of those names.
package wording

import (
	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/verify"
)

// ResultRoute is the route that holds the user's own result.
const ResultRoute = "result"

// KernelText is "rbf kernel γ=0.5".
func KernelText(k verify.KernelInfo) string {
	text := k.Name + " kernel"
	for i, parameter := range []verify.Number{k.Gamma, k.Coef0, k.Degree} {
		if parameter.Defined() {
			text += " " + [...]string{"γ", "c₀", "degree"}[i] + "=" + number.Format(parameter, 'g', 6)
		}
	}
	if k.Nu > 0 {
		text += " ν=" + number.Format(k.Nu, 'g', 6)
	}
	return text
}

// BlameTone is the tone of a loss: one that the problem forces is only doubtful.
func BlameTone(blame verify.Blame) doc.Tone {
	switch blame {
	case verify.BlameNone:
		return doc.Good
	case verify.BlameProblem:
		return doc.Doubtful
	case verify.BlameAlgorithm:
		return doc.Bad
	}
	return doc.Plain
}
