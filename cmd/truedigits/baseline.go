package main

import (
	"fmt"
	"os"

	"github.com/truedigits/truedigits/reports"
	"github.com/truedigits/truedigits/verify"
)

// baselineFlag is --baseline.
type baselineFlag struct {
	path string
	old  verify.Findings
}

func (b *baselineFlag) read(c *call) error {
	if b.path == "" {
		return nil
	}
	file, err := os.Open(b.path)
	if err != nil {
		return fmt.Errorf("--baseline: %w; write one with -o %s", err, b.path)
	}
	defer file.Close()
	b.old, err = reports.Read(file)
	if err != nil {
		return fmt.Errorf("--baseline %s: %w", b.path, err)
	}
	audit := b.old.Head().Audit
	if batch, isBatch := b.old.(*verify.Batch); isBatch {
		audit = batch.Of
	}
	if audit != c.command.name {
		return fmt.Errorf("--baseline %s is a report of %s; give one of %s", b.path, audit, c.command.name)
	}
	return nil
}

// gate adds the baseline's gates to the findings.
func (b *baselineFlag) gate(findings verify.Findings) error {
	if b.old == nil {
		return nil
	}
	gates, err := verify.Baseline(findings, b.old)
	if err != nil {
		return fmt.Errorf("--baseline %s: %w", b.path, err)
	}
	head := findings.Head()
	head.Gates = append(head.Gates, gates...)
	if was := b.old.Head().Input.SHA256; was != head.Input.SHA256 {
		head.Warnings = append(head.Warnings, "the baseline was made from another input file, so the two may differ for that reason")
	}
	return nil
}
