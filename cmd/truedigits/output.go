package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/truedigits/truedigits/reports"
	"github.com/truedigits/truedigits/verify"
)

// outputFlags say which reports to write.
type outputFlags struct {
	format        reports.Format
	paths         []string
	figuresFolder string
	figureFormats []reports.ImageFormat
	figureOptions reports.FigureOptions
	all           bool
}

func (o *outputFlags) define(f *flagSet) {
	o.format = reports.Text
	flags := f.group(groupOutput)
	flags.Var(valueOf(&o.format, parseReportFormat), "format", "the `FORMAT` of standard output: text, json, csv, md, html, junit or latex")
	flags.StringArrayVarP(&o.paths, "output", "o", nil, "also write a report to `FILE`: .txt, .json, .csv, .md, .html, .xml (JUnit) or .tex; repeatable")
	flags.BoolVar(&o.all, "all", false, "show every row and detail, not one screen")
	flags.StringVar(&o.figuresFolder, "figures", "", "write each figure to a file in the folder `DIR`")
	flags.Var(listOf(&o.figureFormats, oneOf(reports.SVG, reports.PNG, reports.PDF)), "figure-format", "the `FORMATS` of --figures, between commas: svg, png, pdf (default svg)")
	flags.BoolVar(&o.figureOptions.NoTitle, "no-figure-titles", false, "leave the titles out of --figures, for a paper")
}

func parseReportFormat(name string) (reports.Format, error) {
	if format, err := reports.ParseFormat(name); err == nil {
		return format, nil
	}
	return oneOf(reports.Text, reports.JSON, reports.CSV, reports.Markdown, reports.HTML, reports.JUnit, reports.LaTeX)(name)
}

// claim checks that every report can be written. The inputs must be claimed already.
func (o *outputFlags) claim(c *call) error {
	for _, path := range o.paths {
		if _, err := reports.FormatOf(path); err != nil {
			return err
		}
	}
	err := c.flags.refuse("needs --figures DIR", "figure-format", "no-figure-titles")
	if o.figuresFolder != "" {
		err = c.claimFolder(o.figuresFolder)
	}
	if err != nil {
		return err
	}
	return c.claimOutputs(o.paths...)
}

// write writes the warnings and every report. A file that fails does not cost
// the others, and the first failure is returned.
func (o *outputFlags) write(ctx context.Context, c *call, findings verify.Findings) error {
	var first error
	note := func(err error) {
		if first == nil {
			first = err
		}
	}
	c.progress.begin("writing reports")
	for _, path := range o.paths {
		note(o.writeReport(ctx, c, path, findings))
	}
	if o.figuresFolder != "" {
		note(o.writeFigures(ctx, c, findings))
	}
	if o.format != reports.Text || !isTerminal(c.stdout) || !isTerminal(c.stderr) { // or the screen would have them twice
		for _, warning := range findings.Head().Warnings {
			c.warn(warning)
		}
	}
	options := reports.Options{All: o.all, Color: os.Getenv("NO_COLOR") == "" && takesControlCodes(c.stdout)}
	note(c.writeStdout(ctx, func(w io.Writer) error { return reports.Write(w, findings, o.format, options) }))
	return first
}

func (o *outputFlags) writeReport(ctx context.Context, c *call, path string, findings verify.Findings) error {
	format, err := reports.FormatOf(path)
	if err != nil {
		return err
	}
	var report bytes.Buffer
	if err := reports.Write(&report, findings, format, reports.Options{All: o.all}); err != nil {
		return err
	}
	return c.writeBytes(ctx, path, report.Bytes())
}

func (o *outputFlags) writeFigures(ctx context.Context, c *call, findings verify.Findings) error {
	formats := o.figureFormats
	if formats == nil {
		formats = []reports.ImageFormat{reports.SVG}
	}
	for _, format := range formats {
		figures, err := reports.FiguresWith(findings, format, o.figureOptions)
		if err != nil {
			return err
		}
		if len(figures) == 0 {
			c.warn("this report has no figures, so --figures wrote none")
			return nil
		}
		for _, figure := range figures {
			path := filepath.Join(o.figuresFolder, figure.Name)
			if err := c.checkOutput(path); err != nil {
				return err
			}
			if err := c.writeBytes(ctx, path, figure.Data); err != nil {
				return err
			}
		}
	}
	return nil
}
