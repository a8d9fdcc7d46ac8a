package main

// --certificate.

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/truedigits/truedigits/verify"
)

// certifiedAudits are the commands that take the flag.
var certifiedAudits = []string{"svd", "eig", "pca", "solve", "lstsq", "svm"}

// flagNote starts a note that holds one flag with which the input was read.
const flagNote = "flag "

type certificateFlag struct{ path string }

func (c *certificateFlag) define(f *flagSet) {
	if slices.Contains(certifiedAudits, f.command) {
		f.group(groupOutput).StringVar(&c.path, "certificate", "",
			"write a proof to `FILE` that '"+program+" check', or a checker of your own, can verify")
	}
}

func (c *certificateFlag) paths() []string {
	if c.path == "" {
		return nil
	}
	return []string{c.path}
}

// writeCertificate writes it if it was asked for, and warns of what it leaves out.
func (a *audit) writeCertificate(ctx context.Context, c *call, findings verify.Findings) error {
	if a.certificate.path == "" {
		return nil
	}
	c.progress.begin("writing the certificate")
	certificate, err := findings.Head().Certificate(ctx)
	if err != nil {
		return fmt.Errorf("--certificate: %w", err)
	}
	for _, what := range certificate.Uncertified {
		a.warn("%s leaves out %s", a.certificate.path, what)
	}
	notes := []string{
		fmt.Sprintf("written by %s %s", program, programVersion()),
		"command " + strings.Join(c.run().Command, " "),
	}
	notes = append(notes, readingNotes(c)...)
	return c.writeFile(ctx, a.certificate.path, func(w io.Writer) error { return certificate.Write(ctx, w, notes...) })
}

// readingNotes lists the given flags that say how a file becomes numbers, for check to read it alike.
func readingNotes(c *call) (notes []string) {
	// The words have been parsed once, so there is no error.
	_ = c.flags.merged().ParseAll(c.words[1:], func(flag *pflag.Flag, value string) error {
		if isReadingFlag(c.flags, flag.Name) {
			notes = append(notes, fmt.Sprintf("%s--%s=%q", flagNote, flag.Name, value))
		}
		return nil
	})
	return notes
}

func isReadingFlag(f *flagSet, name string) bool {
	return slices.Contains([]string{"exact-input", "weights", "classes"}, name) ||
		slices.Contains(selectionFlags, name) || f.group(groupDetection).Lookup(name) != nil
}
