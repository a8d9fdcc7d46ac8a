package wording

import (
	"fmt"
	"maps"
	"slices"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// AddCause adds a route's note, or only its name if another route has the same.
func AddCause(notes []doc.Note, n doc.Note) []doc.Note {
	if i := slices.IndexFunc(notes, func(other doc.Note) bool { return other.Text == n.Text }); i >= 0 {
		notes[i].Label += ", " + n.Label
		return notes
	}
	return append(notes, n)
}

// SpectrumNote says what was proved about the matrix of a regression.
func SpectrumNote(matrix string, s verify.DesignSpectrum) doc.Note {
	if s.Rank == nil {
		return doc.Note{Text: "The rank of " + matrix + " was not proved."}
	}
	if len(s.SingularValues) == 0 {
		return doc.Note{Text: fmt.Sprintf("%s has full column rank, %d.", matrix, *s.Rank)}
	}
	text := fmt.Sprintf("%s has the exact rank %d of %d", matrix, *s.Rank, len(s.SingularValues))
	switch {
	case *s.Rank < len(s.SingularValues) && *s.Rank > 1:
		text += ", so it is singular; its nonzero singular values span a factor of " + number.Power(s.Log10Condition)
	case *s.Rank < len(s.SingularValues):
		text += ", so it is singular"
	case s.Log10Condition.Defined():
		text += ", and the condition number " + number.Power(s.Log10Condition)
	}
	return doc.Note{Text: words.Sentence(text)}
}

// RemedyTable lists the changes that were tried, and what each kept.
func RemedyTable(remedies []verify.Remedy) doc.Table {
	t := doc.Table{
		Title:   "Changes that were run on this input",
		Columns: []doc.Column{{Name: "change tried", Words: true}, {Name: "trusted"}},
		Keys:    1,
	}
	for _, r := range remedies {
		change := r.Change
		if r.Flags != "" {
			change += " (" + r.Flags + ")"
		}
		if r.ChangesProblem {
			change += ", which changes the problem"
		}
		t.Rows = append(t.Rows, doc.Cells(change, fmt.Sprintf("%d of %d", r.TrustedComponents, r.Components)))
	}
	return t
}

// PositiveSettings lists the settings that are in use.
func PositiveSettings(settings map[string]verify.Number) (phrases []string) {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if settings[name] > 0 {
			phrases = append(phrases, name+" "+number.ShortExponent(number.Format(settings[name], 'g', 6)))
		}
	}
	return phrases
}
