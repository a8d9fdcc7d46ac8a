package doc

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// Title names the audit and its input.
func (d *Document) Title() string {
	return strings.TrimSpace(d.Head.Audit + " " + d.Head.Input.Name)
}

// Facts are the short phrases that follow the title.
func (d *Document) Facts() []string {
	in := d.Head.Input
	var facts []string
	if in.Rows > 0 {
		facts = append(facts, fmt.Sprintf("%d×%d", in.Rows, in.Cols))
	}
	if in.Exact {
		facts = append(facts, "exact input")
	}
	facts = append(facts, d.Setup...)
	if d.Head.Precision != "" {
		facts = append(facts, string(d.Head.Precision))
	}
	if !d.Proof.Certified {
		return append(facts, "reference NOT proved")
	}
	if d.PartlyResolved {
		return append(facts, "reference proved; leading values to "+words.Count(d.Proof.Digits, "digit"))
	}
	return append(facts, "reference proved to "+words.Count(d.Proof.Digits, "digit"))
}

// Answer is the verdict, after a caveat if the reference was not proved.
func (d *Document) Answer() []Note {
	if d.Proof.Certified {
		return d.Verdict
	}
	return append([]Note{{Text: d.unproved(), Tone: Bad}}, d.Verdict...)
}

func (d *Document) unproved() string {
	text := "The reference could not be proved, so nothing here is certified"
	if d.Proof.Reason != "" {
		text += ": " + d.Proof.Reason
	}
	return words.Sentence(text)
}

// AllWarnings lists the warnings of the audit, and then those of its wording.
func (d *Document) AllWarnings() []string {
	return append(append([]string(nil), d.Head.Warnings...), d.Warnings...)
}

// Gates has a note for each gate.
func (d *Document) Gates() []Note {
	var notes []Note
	for _, g := range d.Head.Gates {
		n := Note{Label: "UNDECIDED", Text: GateName(g) + ".", Tone: Doubtful}
		switch g.Verdict {
		case verify.Pass:
			n.Label, n.Tone = "PASS", Good
		case verify.Fail:
			n.Label, n.Tone = "FAIL", Bad
		}
		if g.Detail != "" {
			n.Text = words.Sentence(GateName(g) + ": " + g.Detail)
		}
		notes = append(notes, n)
	}
	return notes
}

// GateName is "--min-digits 6 on svd".
func GateName(g verify.Gate) string {
	return fmt.Sprintf("--%s %s on %s", g.Name, number.Exact(g.Limit), g.Route)
}

// Reference says all that the reference proved.
func (d *Document) Reference() []Note {
	first := Note{Text: d.unproved(), Detail: true}
	if d.Proof.Certified {
		problem := "the input as float64 values"
		if d.Head.Input.Exact {
			problem = "the exact input"
		}
		first.Text = fmt.Sprintf("Every true value is an interval that is proved to contain the answer for %s. "+
			"The proof was asked for %s and took %s.", problem, words.Count(d.Proof.Digits, "digit"),
			words.Count(d.Proof.Bits, "bit"))
	}
	return append([]Note{first}, d.Proved...)
}

// Command is the audit's command line, quoted for a POSIX shell.
func (d *Document) Command() string {
	words := make([]string, len(d.Head.Run.Command))
	for i, word := range d.Head.Run.Command {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

// Provenance lists what, besides the command, it takes to repeat the audit.
func (d *Document) Provenance() []Note {
	in, run := d.Head.Input, d.Head.Run
	var notes []Note
	for _, n := range []Note{
		{Label: "input", Text: in.Name},
		{Label: "read as", Text: in.Read},
		{Label: "columns", Text: strings.Join(in.Columns, ", ")},
		{Label: "SHA-256", Text: in.SHA256},
		{Label: "version", Text: run.Version},
		{Label: "platform", Text: run.Platform},
	} {
		if n.Text != "" {
			notes = append(notes, n)
		}
	}
	return notes
}

// The headings of a document's parts, the same in every format.
const (
	HeadingGates     = "Gates"
	HeadingCauses    = "Causes and remedies"
	HeadingFull      = "Full table"
	HeadingReference = "What the reference proved"
	HeadingRepeat    = "How to repeat it"
)

func shellQuote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=,+@%", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
