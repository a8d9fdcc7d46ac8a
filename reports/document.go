package reports

import (
	"fmt"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/verify"
)

// document is a report before it has a format, in the order of the reader's
// questions. All strings are plain, unescaped text, and any part may be empty.
// The input, warnings, gates and command are shown straight from head.
type document struct {
	head  *verify.Header
	proof verify.Proof
	// partlyResolved says that some enclosures are true but have fewer digits.
	partlyResolved bool
	// setup lists the settings that define the problem, such as the kernel.
	setup []string
	// verdict answers the reader's question, in a few sentences.
	verdict []note
	// warnings follow those of head.
	warnings []string
	// summary has a row for each route, and sample a few telling rows of full.
	summary, sample table
	figures         []figure.Figure
	// causes says what each route lost, and why.
	causes []note
	// remedies lists the changes that were run, and what each gave.
	remedies table
	full     []table
	// proved says what the reference proved, beyond what proof says.
	proved []note
	// ownResult tells how to save a result for --result, if none was given.
	ownResult snippet
	// tidy is the CSV.
	tidy records
}

// tone is how a reader should take a statement. It is never the only sign of it.
type tone int

const (
	plain tone = iota
	good
	doubtful
	bad
)

// note is a short paragraph, about its label if it has one.
type note struct {
	label, text string
	tone        tone
	// detail keeps the note off the one-screen text report.
	detail bool
}

// snippet is a line of code, at most 78 columns wide, and its introduction.
type snippet struct{ intro, code string }

// table is shown only if it has rows. Each row has a cell for every column.
type table struct {
	title string
	// legend explains the columns. The one-screen text report leaves it out.
	legend  string
	columns []column
	rows    [][]cell
	// keys counts the leading columns that are repeated when a table is too wide
	// for the terminal and is printed in parts.
	keys int
}

// column is a heading. Neighbours with the same group share it as an upper heading.
type column struct {
	group, name string
	// words marks a column of text, which is aligned left and may be wrapped.
	words bool
}

type cell struct {
	text string
	tone tone
}

// records are rows of data for programs. A field is a string, int, bool,
// verify.Number, numeral, or nil for a missing one.
type records struct {
	names []string
	rows  [][]any
}

// numeral is a decimal number of any length, such as the Mid of an enclosure.
type numeral string

// cells makes plain cells.
func cells(texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].text = text
	}
	return row
}

// span is the run of columns [from, to) that share a group.
type span struct {
	group    string
	from, to int
}

func spans(columns []column) []span {
	var all []span
	for i, c := range columns {
		if last := len(all) - 1; last >= 0 && all[last].group == c.group {
			all[last].to++
		} else {
			all = append(all, span{c.group, i, i + 1})
		}
	}
	return all
}

func grouped(columns []column) bool {
	all := spans(columns)
	return len(all) > 1 || len(all) == 1 && all[0].group != ""
}

// title names the audit and its input.
func (d *document) title() string {
	return strings.TrimSpace(d.head.Audit + " " + d.head.Input.Name)
}

// facts are the short phrases that follow the title.
func (d *document) facts() []string {
	in := d.head.Input
	var facts []string
	if in.Rows > 0 {
		facts = append(facts, fmt.Sprintf("%d×%d", in.Rows, in.Cols))
	}
	if in.Exact {
		facts = append(facts, "exact input")
	}
	facts = append(facts, d.setup...)
	if d.head.Precision != "" {
		facts = append(facts, string(d.head.Precision))
	}
	if !d.proof.Certified {
		return append(facts, "reference NOT proved")
	}
	if d.partlyResolved {
		return append(facts, "reference proved; leading values to "+count(d.proof.Digits, "digit"))
	}
	return append(facts, "reference proved to "+count(d.proof.Digits, "digit"))
}

// answer is the verdict, after a caveat if the reference was not proved.
func (d *document) answer() []note {
	if d.proof.Certified {
		return d.verdict
	}
	return append([]note{{text: d.unproved(), tone: bad}}, d.verdict...)
}

func (d *document) unproved() string {
	text := "The reference could not be proved, so nothing here is certified"
	if d.proof.Reason != "" {
		text += ": " + d.proof.Reason
	}
	return sentence(text)
}

func (d *document) allWarnings() []string {
	return append(append([]string(nil), d.head.Warnings...), d.warnings...)
}

// gates has a note for each gate.
func (d *document) gates() []note {
	var notes []note
	for _, g := range d.head.Gates {
		n := note{label: "UNDECIDED", text: gateName(g) + ".", tone: doubtful}
		switch g.Verdict {
		case verify.Pass:
			n.label, n.tone = "PASS", good
		case verify.Fail:
			n.label, n.tone = "FAIL", bad
		}
		if g.Detail != "" {
			n.text = sentence(gateName(g) + ": " + g.Detail)
		}
		notes = append(notes, n)
	}
	return notes
}

func gateName(g verify.Gate) string {
	return fmt.Sprintf("--%s %s on %s", g.Name, exact(g.Limit), g.Route)
}

// reference says all that the reference proved.
func (d *document) reference() []note {
	first := note{text: d.unproved(), detail: true}
	if d.proof.Certified {
		problem := "the input as float64 values"
		if d.head.Input.Exact {
			problem = "the exact input"
		}
		first.text = fmt.Sprintf("Every true value is an interval that is proved to contain the answer for %s. "+
			"The proof was asked for %s and took %s.", problem, count(d.proof.Digits, "digit"), count(d.proof.Bits, "bit"))
	}
	return append([]note{first}, d.proved...)
}

// command is the audit's command line, quoted for a POSIX shell.
func (d *document) command() string {
	words := make([]string, len(d.head.Run.Command))
	for i, word := range d.head.Run.Command {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

// provenance lists what, besides the command, it takes to repeat the audit.
func (d *document) provenance() []note {
	in, run := d.head.Input, d.head.Run
	var notes []note
	for _, n := range []note{
		{label: "input", text: in.Name},
		{label: "read as", text: in.Read},
		{label: "columns", text: strings.Join(in.Columns, ", ")},
		{label: "SHA-256", text: in.SHA256},
		{label: "version", text: run.Version},
		{label: "platform", text: run.Platform},
	} {
		if n.text != "" {
			notes = append(notes, n)
		}
	}
	return notes
}

// The headings of a document's parts, the same in every format.
const (
	headingGates     = "Gates"
	headingCauses    = "Causes and remedies"
	headingFull      = "Full table"
	headingReference = "What the reference proved"
	headingRepeat    = "How to repeat it"
)
