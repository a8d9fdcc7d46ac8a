// Package doc is a report before it has a format. The wording of an audit makes
// a Document, and package render writes it.
package doc

import (
	"github.com/truedigits/truedigits/reports/internal/figure"
	"github.com/truedigits/truedigits/verify"
)

// Document is a report before it has a format, in the order of the reader's
// questions. All strings are plain, unescaped text, and any part may be empty.
// The input, warnings, gates and command are shown straight from Head.
type Document struct {
	Head  *verify.Header
	Proof verify.Proof
	// PartlyResolved says that some enclosures are true but have fewer digits.
	PartlyResolved bool
	// Setup lists the settings that define the problem, such as the kernel.
	Setup []string
	// Judgements are the verdicts on the reader's own results. They open the report.
	Judgements []*verify.Judgement
	// Verdict answers the reader's question, in a few sentences. After Judgements it
	// has only what those leave out.
	Verdict []Note
	// Warnings follow those of Head.
	Warnings []string
	// Summary has a row for each route, and Sample a few telling rows of Full.
	Summary, Sample Table
	Figures         []figure.Figure
	// Causes says what each route lost, and why.
	Causes []Note
	// Remedies lists the changes that were run, and what each gave.
	Remedies Table
	Full     []Table
	// Proved says what the reference proved, beyond what Proof says.
	Proved []Note
	// OwnResult tells how to save a result for --result, if none was given.
	OwnResult Snippet
	// Tidy is the CSV.
	Tidy Records
}

// Tone is how a reader should take a statement. It is never the only sign of it.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Good
	Doubtful
	Bad
)

// Note is a short paragraph, about its label if it has one.
type Note struct {
	Label, Text string
	Tone        Tone
	// Detail keeps the note off the one-screen text report.
	Detail bool
}

// Snippet is a line of code, at most 78 columns wide, and its introduction.
type Snippet struct{ Intro, Code string }
