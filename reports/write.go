package reports

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/doc"
	"github.com/truedigits/truedigits/reports/internal/render"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// Format is a kind of report.
type Format string

// The formats. Only JSON can be read back.
const (
	Text     Format = "text"
	JSON     Format = "json"
	CSV      Format = "csv"
	Markdown Format = "md"
	HTML     Format = "html"
	JUnit    Format = "junit"
	// LaTeX is the tables alone, for a paper that uses the package booktabs.
	LaTeX Format = "latex"
)

// Options adjust a report. The zero value is the default.
type Options struct {
	// All shows every row and detail. Without it text fits one screen,
	// Markdown leaves out a full table too long for a comment on a pull request,
	// HTML folds it, and LaTeX has only the tables of that screen.
	All bool
	// Color lets text use ANSI colours. Set it only for a terminal, and not if
	// NO_COLOR is set.
	Color bool
}

// ParseFormat returns the format with the given name or usual extension.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(name)); f {
	case Text, JSON, CSV, Markdown, HTML, JUnit, LaTeX:
		return f, nil
	case "txt":
		return Text, nil
	case "markdown":
		return Markdown, nil
	case "htm":
		return HTML, nil
	case "tex":
		return LaTeX, nil
	case "xml":
		return JUnit, nil
	}
	return "", fmt.Errorf("unknown format %s: use text, json, csv, md, html, junit or latex", words.Excerpt(name))
}

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (Format, error) {
	format, err := ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return "", fmt.Errorf("cannot tell the format of %q: end its name with .txt, .json, .csv, .md, .html, "+
			".xml or .tex",
			path)
	}
	return format, nil
}

var renderers = map[Format]func(*bytes.Buffer, *doc.Document, render.Options) error{
	Text:     render.Text,
	CSV:      render.CSV,
	Markdown: render.Markdown,
	JUnit:    render.JUnit,
	HTML:     render.HTML,
	LaTeX:    render.LaTeX,
}

// Write writes the report of findings to w. It writes nothing unless the whole
// report could be made.
func Write(w io.Writer, findings verify.Findings, format Format, options Options) error {
	var out bytes.Buffer
	if err := encode(&out, findings, format, options); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

func encode(out *bytes.Buffer, findings verify.Findings, format Format, options Options) error {
	if format == JSON {
		return writeJSON(out, findings)
	}
	renderer, ok := renderers[format]
	if !ok {
		return fmt.Errorf("unknown format %s", words.Excerpt(string(format)))
	}
	d, err := documentOf(findings)
	if err != nil {
		return err
	}
	return renderer(out, d, render.Options{All: options.All, Color: options.Color})
}
