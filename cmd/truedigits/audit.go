package main

// What the commands that audit have in common. Each defines its flags with
// newAudit, and its action then calls, in this order:
//
//	begin        checks the arguments and claims the files
//	read         FILE, unless there is an example; then readTest and readResult
//	start        checks the memory, and gives the options for package verify
//	finish       writes the reports, and gives the exit status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// auditSetup is how an audit's shared flags differ from the others'.
type auditSetup struct {
	// target says whether FILE has a column of labels or right-hand sides.
	target matfile.TargetKind
	// takesTest adds --test FILE.
	takesTest bool
	// examples are the choices of --example. Without any there is no such flag.
	examples []string
	// routes are the choices of --routes.
	routes []string
	// result lists the arrays of --result.
	result []resultArray
}

// audit holds the shared flags, and what was read for the report's header.
type audit struct {
	options  verify.Options
	reading  matfile.Options
	path     string // FILE, or "" for an example
	example  string
	testPath string
	results  resultFlags
	output   outputFlags

	// input gets its name, echo and checksum as files are read. For an example, set Name and Read.
	input    verify.Input
	warnings []string
}

func newAudit(f *flagSet, setup auditSetup) *audit {
	a := &audit{options: verify.Options{Digits: 30, TrustDigits: 3, Precision: verify.Float64}}
	a.defineInput(f, setup)

	o, flags := &a.options, f.group(groupAudit)
	flags.Var(valueOf(&o.Digits, countUpTo(100_000)), "digits", "prove `N` digits of every true value")
	flags.Var(valueOf(&o.Precision, oneOf(verify.Float64, verify.Float32)), "precision", "the `TYPE` that the routes work in: float64 or float32")
	flags.Var(listOf(&o.Routes, oneOf(setup.routes...)), "routes", "run only these `ROUTES`, between commas: "+strings.Join(setup.routes, ", "))
	flags.Var(valueOf(&o.TrustDigits, positiveNumber.parseFloat), "trust-digits", "call a result trusted if it has `D` correct digits")
	f.group(groupLimits).Var(valueOf(&o.MaxBits, positiveCount), "max-bits", "cap the working precision at `N` bits (default: from the size and --digits)")

	a.results.define(f, setup.result)
	flags = f.group(groupResult)
	flags.Var(valueOf(&o.MinDigits, positiveNumber.parseFloat), "min-digits", "exit 1 unless all of the result, or else of the first route, has `D` correct digits")
	flags.Var(valueOf(&o.MaxBackwardError, positiveNumber.parseFloat), "max-backward-error", "exit 1 unless its backward error is at most `C` machine epsilons")
	a.output.define(f)
	return a
}

// begin checks the arguments, the shared flags and all outputs, the command's own among them.
func (a *audit) begin(c *call, moreOutputs ...string) error {
	if err := a.chooseInput(c); err != nil {
		return err
	}
	resultPaths, err := a.results.paths(c)
	if err != nil {
		return err
	}
	inputs := slices.DeleteFunc(append(resultPaths, a.path, a.testPath), func(path string) bool { return path == "" })
	if err := c.claimInputs(inputs...); err != nil {
		return err
	}
	if err := a.output.claim(c); err != nil {
		return err
	}
	return c.claimOutputs(moreOutputs...)
}

// start refuses an audit whose estimate of bytes is more than there is, and
// returns the options to run it with.
func (a *audit) start(ctx context.Context, c *call, rows, cols int, bytes float64) (verify.Options, error) {
	if err := a.checkMemory(c, rows, cols, bytes); err != nil {
		return verify.Options{}, err
	}
	go watchMemory(ctx, c, a.reading.Limits)
	c.progress.begin("starting")
	options := a.options
	options.Progress = c.progress.report
	return options, nil
}

func (a *audit) checkMemory(c *call, rows, cols int, bytes float64) error {
	return a.reading.Limits.CheckMemory(fmt.Sprintf("%s of a %d×%d matrix to %d digits", c.command.name, rows, cols, a.options.Digits), bytes)
}

// warn adds a warning to the report.
func (a *audit) warn(format string, args ...any) {
	a.warnings = append(a.warnings, fmt.Sprintf(format, args...))
}

// echo adds to the report's account of what was read.
func (a *audit) echo(format string, args ...any) {
	if a.input.Read != "" {
		a.input.Read += "; "
	}
	a.input.Read += fmt.Sprintf(format, args...)
}

// finish takes what an audit of package verify returned, and reports it.
func (a *audit) finish(ctx context.Context, c *call, findings verify.Findings, auditErr error) error {
	if auditErr != nil && !errors.Is(auditErr, verify.ErrNotProved) {
		if a.input.Name == "" {
			return auditErr
		}
		return fmt.Errorf("%s: %w", a.input.Name, auditErr)
	}
	head := findings.Head()
	head.Input.Name, head.Input.Read, head.Input.SHA256 = a.input.Name, a.input.Read, a.input.SHA256
	head.Warnings = slices.Concat(a.warnings, head.Warnings)
	head.Run = c.run()
	if err := a.output.write(ctx, c, findings); err != nil {
		return err
	}
	if auditErr != nil {
		return exitError{exitNotProved, auditErr.Error()}
	}
	return gatesError(head.Gates)
}

// gatesError names the first gate that failed, or else the first that did not pass.
func gatesError(gates []verify.Gate) error {
	describe := func(g verify.Gate, outcome string) string {
		return fmt.Sprintf("--%s %v %s for %s: %s", g.Name, g.Limit, outcome, g.Route, g.Detail)
	}
	if i := slices.IndexFunc(gates, func(g verify.Gate) bool { return g.Verdict == verify.Fail }); i >= 0 {
		return exitError{exitGateFailed, describe(gates[i], "failed")}
	}
	if i := slices.IndexFunc(gates, func(g verify.Gate) bool { return g.Verdict != verify.Pass }); i >= 0 {
		return exitError{exitNotProved, describe(gates[i], "is undecided")}
	}
	return nil
}
