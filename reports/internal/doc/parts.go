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
	if d.Head.Precision != "" && len(d.Judgements) == 0 { // a verdict names the result's own
		facts = append(facts, string(d.Head.Precision))
	}
	if !d.Proof.Certified {
		return append(facts, "reference NOT proved")
	}
	if d.Proof.Quick && d.Proof.Digits == 0 {
		return append(facts, "some errors only bounded")
	}
	if d.Proof.Quick {
		return append(facts, "errors proved to 1%")
	}
	if d.PartlyResolved {
		return append(facts, "reference proved; leading values to "+words.Count(d.Proof.Digits, "digit"))
	}
	return append(facts, "reference proved to "+words.Count(d.Proof.Digits, "digit"))
}

// Answer is the verdict, after a caveat if the reference was not proved.
func (d *Document) Answer() []Note {
	var notes []Note
	if !d.Proof.Certified {
		notes = append(notes, Note{Text: d.unproved(), Tone: Bad})
	}
	for _, j := range d.Judgements {
		summary := Note{Text: j.Summary, Tone: toneOf(j)}
		if len(d.Judgements) > 1 {
			summary.Label = j.Route
			summary.Text = strings.TrimPrefix(j.Source+". "+j.Summary, ". ")
		}
		notes = append(notes, summary)
		for _, text := range j.Notes {
			notes = append(notes, Note{Text: text, Tone: Doubtful})
		}
	}
	return append(notes, d.Verdict...)
}

func toneOf(j *verify.Judgement) Tone {
	switch j.Kind {
	case verify.KindRight:
		return Good
	case verify.KindAvoidable, verify.KindWrong:
		return Bad
	}
	return Doubtful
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
	if !g.Limit.Defined() {
		return fmt.Sprintf("--%s on %s", g.Name, g.Route)
	}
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
		digits, bits := words.Count(d.Proof.Digits, "digit"), words.Count(d.Proof.Bits, "bit")
		effort := fmt.Sprintf("The proof was asked for %s and took %s.", digits, bits)
		if d.Proof.Quick && d.Proof.Digits == 0 {
			effort = "The quick proof could not measure every error to 1%."
		} else if d.Proof.Quick {
			effort = fmt.Sprintf("The proof went only as far as it takes to measure each error to 1%%, which gave %s.", digits)
		}
		first.Text = "Every true value is an interval that is proved to contain the answer for " + problem + ". " + effort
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
