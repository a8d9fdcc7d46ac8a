package reports

// What the reports of flow and lstsq share.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/truedigits/truedigits/verify"
)

// addCause adds a route's note, or only its name if another route has the same.
func addCause(notes []note, n note) []note {
	if i := slices.IndexFunc(notes, func(other note) bool { return other.text == n.text }); i >= 0 {
		notes[i].label += ", " + n.label
		return notes
	}
	return append(notes, n)
}

// spectrumNote says what was proved about the matrix of a regression.
func spectrumNote(matrix string, s verify.DesignSpectrum) note {
	if s.Rank == nil {
		return note{text: "The rank of " + matrix + " was not proved."}
	}
	text := fmt.Sprintf("%s has the exact rank %d of %d", matrix, *s.Rank, len(s.SingularValues))
	if s.Log10Condition.Defined() {
		text += ", and the condition number " + power(s.Log10Condition)
	}
	return note{text: sentence(text)}
}

func remedyTable(remedies []verify.Remedy) table {
	t := table{title: "Changes that were run on this input", columns: []column{{name: "change tried", words: true}, {name: "trusted"}}, keys: 1}
	for _, r := range remedies {
		change := r.Change + " (" + r.Flags + ")"
		if r.ChangesProblem {
			change += ", which changes the problem"
		}
		t.rows = append(t.rows, cells(change, fmt.Sprintf("%d of %d", r.TrustedComponents, r.Components)))
	}
	return t
}

// positiveSettings lists the settings that are in use.
func positiveSettings(settings map[string]verify.Number) (phrases []string) {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if settings[name] > 0 {
			phrases = append(phrases, name+" "+shortExponent(formatNumber(settings[name], 'g', 6)))
		}
	}
	return phrases
}
