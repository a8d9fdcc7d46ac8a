package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/truedigits/truedigits/verify/check"
)

func checkCommand() command {
	return command{
		name: "check", usage: "CERTIFICATE [INPUT]",
		summary: "verify a certificate, with code that shares nothing with the prover",
		about: "Proves again what a file of --certificate claims, in integers and rationals. " +
			"With INPUT (for solve, A and B) it also makes sure that the certificate is about the numbers " +
			"in that file, which it reads as the audit did. " +
			"The exit status is 0 if the certificate holds, 1 if it does not, and 2 if a file cannot be read.",
		examples: []example{
			{"Verify the file of 'svd X.npy --certificate X.cert'", "check X.cert"},
			{"And that it is about your data", "check X.cert X.npy"},
		},
		define: func(*flagSet) action { return runCheck },
	}
}

func runCheck(ctx context.Context, c *call) error {
	if len(c.arguments) == 0 {
		return fmt.Errorf("check needs a CERTIFICATE; see '%s check --help'", program)
	}
	if err := c.claimInputs(c.arguments...); err != nil {
		return err
	}
	path, inputs := c.arguments[0], c.arguments[1:]
	c.progress.begin("reading " + inputName(path))
	certificate, err := readCertificate(path)
	var reading string
	if err == nil && certificate.Settings["problem"] == "none" && certificate.Uncertified != nil {
		err = fmt.Errorf("%w: it leaves out %s", check.ErrRefused, certificate.Uncertified[0])
	}
	if err == nil && len(inputs) > 0 {
		reading, err = compareInput(ctx, c, certificate, inputs)
		if err != nil && !errors.Is(err, check.ErrRefused) {
			return err
		}
	}
	if err == nil {
		err = certificate.Check(stageByStage(c.progress))
	}
	if errors.Is(err, check.ErrRefused) {
		return exitError{exitGateFailed, fmt.Sprintf("%s: %v", inputName(path), err)}
	}
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", inputName(path), err)
	}
	return c.writeStdout(ctx, func(w io.Writer) error { return describeCertificate(w, certificate, reading) })
}

func readCertificate(path string) (*check.Certificate, error) {
	if path == "-" {
		return check.Read(os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return check.Read(file)
}

// stageByStage gives each stage of a check a bar of its own.
func stageByStage(p *progress) func(stage string, done, of int) {
	var changing sync.Mutex
	current := ""
	return func(stage string, done, of int) {
		changing.Lock()
		defer changing.Unlock()
		if stage != current {
			current = stage
			p.begin("checking " + stage)
		}
		p.report("checking "+stage, float64(done)/float64(of))
	}
}
