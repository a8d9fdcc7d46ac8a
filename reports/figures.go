package reports

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// ImageFormat is a kind of file for figures.
type ImageFormat string

// The formats of figures. PNG has 300 dots per inch.
const (
	SVG ImageFormat = "svg"
	PNG ImageFormat = "png"
	PDF ImageFormat = "pdf"
)

// ParseImageFormat returns the image format with the given name.
func ParseImageFormat(name string) (ImageFormat, error) {
	format := ImageFormat(strings.ToLower(name))
	if !slices.Contains([]ImageFormat{SVG, PNG, PDF}, format) {
		return "", fmt.Errorf("unknown format of figures %s: use svg, png or pdf", words.Excerpt(name))
	}
	return format, nil
}

// Figure is one drawn figure.
type Figure struct {
	// Name is a file name such as "svd-spectrum.png". It has only ASCII letters,
	// digits and hyphens before its extension, and is unique within a report.
	Name string
	// Caption says how to read the figure.
	Caption string
	Data    []byte
}

// Figures draws the figures of the HTML report, each for a file of its own.
// Findings whose reference was not proved may have none.
func Figures(findings verify.Findings, format ImageFormat) ([]Figure, error) {
	return FiguresWith(findings, format, FigureOptions{})
}

// FigureOptions adjust figures. The zero value is the default.
type FigureOptions struct {
	// NoTitle leaves out the title above each figure, for a paper that has captions.
	NoTitle bool
}

// FiguresWith is Figures with options.
func FiguresWith(findings verify.Findings, format ImageFormat, options FigureOptions) ([]Figure, error) {
	format, err := ParseImageFormat(string(format))
	if err != nil {
		return nil, err
	}
	d, err := documentOf(findings)
	if err != nil {
		return nil, err
	}
	var figures []Figure
	taken := map[string]bool{}
	for _, f := range d.Figures {
		f = f.MapText(words.Printable)
		if options.NoTitle {
			f.Title = ""
		}
		data, err := f.File(string(format))
		if err != nil {
			return nil, fmt.Errorf("drawing %s: %w", words.Printable(f.Name), err)
		}
		stem := fileStem(d.Head.Audit + "-" + f.Name)
		name := stem
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s-%d", stem, n)
		}
		taken[name] = true
		figures = append(figures, Figure{name + "." + string(format), f.Caption, data})
	}
	return figures, nil
}

func fileStem(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return fmt.Sprintf("%.60s", strings.Join(words, "-"))
}
