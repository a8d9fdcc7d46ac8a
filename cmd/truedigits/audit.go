package main

// What the commands that audit have in common. Each defines its flags with
// newAudit, and its action then calls, in this order:
//
//	begin        checks the arguments and claims the files
//	read         FILE, unless there is an example; then readTest and ownResults
//	start        checks the memory, and gives the options for package verify
//	conclude     runs the audit, writes the reports, and gives the exit status

import (
	"cmp"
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
	// manyTargets lets --target name several.
	manyTargets bool
	// takesTest adds --test FILE.
	takesTest bool
	// takesSecond allows a second FILE, and takesComplex complex input and results.
	takesSecond, takesComplex bool
	// examples are the choices of --example. Without any there is no such flag.
	examples []string
}

// audit holds the shared flags, and what was read for the report's header.
type audit struct {
	options  verify.Options
	reading  matfile.Options
	path     string // FILE, or "" for an example
	example  string
	testPath string
	// secondPath is the second FILE, if the command takes one and it is given.
	secondPath  string
	takesSecond bool
	// columnNames are those of --column-name.
	columnNames []string
	// morePaths are the command's other input files.
	morePaths []string
	results   resultFlags
	output    outputFlags
	// referencePaths are those of --save-reference.
	referencePaths []string
	baseline       baselineFlag
	certificate    certificateFlag

	// input gets its name, echo and checksum as files are read. For an example, set Name and Read.
	input    verify.Input
	warnings []string
	// matrix is --matrix, and onePass --one-pass.
	matrix  int
	onePass bool
	// zeroBased says that FILE is LIBSVM text whose indices start at 0.
	zeroBased bool
}

// noRoutes is the choice of --routes that runs none.
const noRoutes = "none"

// auditInfo returns the row of the table of audits that a command has its name from.
func auditInfo(name string) (info verify.AuditInfo, found bool) {
	for _, info := range verify.Audits() {
		if info.Name == name {
			return info, true
		}
	}
	return info, false
}

func routeHelp(info verify.AuditInfo) helpList {
	list := helpList{title: "Routes"}
	for _, r := range info.Routes {
		if r.OnRequest {
			r.Summary += " (only on request)"
		}
		list.items = append(list.items, helpItem{r.Name, r.Summary})
	}
	list.items = append(list.items, helpItem{noRoutes, "only the reference, and your result"})
	return list
}

func newAudit(f *flagSet, setup auditSetup) *audit {
	a := &audit{options: verify.Options{Digits: 30, TrustDigits: 3, Precision: verify.Float64}}
	info, _ := auditInfo(f.command)
	a.defineInput(f, setup)
	a.defineOnePass(f)

	o, routes := &a.options, routeHelp(info).terms()
	flags := f.group(groupAudit)
	flags.Var(valueOf(&o.Digits, countUpTo(100_000)), "digits", "prove `N` digits of every true value")
	flags.Var(valueOf(&o.Precision, oneOf(verify.Float64, verify.Float32)), "precision",
		"the `TYPE` that the routes work in: float64 or float32")
	flags.Var(listOf(&o.Routes, oneOf(routes...)), "routes",
		"run only these `ROUTES`, between commas: "+strings.Join(routes, ", "))
	flags.Var(valueOf(&o.TrustDigits, positiveNumber.parseFloat), "trust-digits",
		"call a result trusted if it has `D` correct digits")
	f.group(groupLimits).Var(valueOf(&o.MaxBits, positiveCount), "max-bits",
		"cap the working precision at `N` bits (default: from the size and --digits)")

	a.results.define(f, info.Arrays)
	flags = f.group(groupResult)
	flags.BoolVar(&o.Quick, "quick", false, "prove only what it takes to measure each error of the result to 1%")
	flags.Var(valueOf(&o.MinDigits, positiveNumber.parseFloat), "min-digits",
		"exit 1 unless all of the result, or else of the first route, has `D` correct digits")
	flags.Var(valueOf(&o.MaxBackwardError, positiveNumber.parseFloat), "max-backward-error",
		"exit 1 unless its backward error is at most `C` machine epsilons")
	flags.BoolVar(&o.Strict, "strict", false, "exit 1 if an array of the result is unused, missing, or coarser than the input")
	flags.StringVar(&a.baseline.path, "baseline", "", "exit 1 if accuracy is clearly worse than in the JSON report `OLD`")

	a.output.define(f)
	f.group(groupOutput).StringArrayVar(&a.referencePaths, "save-reference", nil,
		"write the true answer to `FILE`: .npz rounded to float64, .txt with all digits, .csv with their radii too; repeatable")
	a.certificate.define(f)
	return a
}

// begin checks the arguments, the shared flags and all outputs, the command's own among them.
func (a *audit) begin(c *call, moreOutputs ...string) error {
	if err := cmp.Or(a.checkRoutes(), checkReferencePaths(a.referencePaths), a.chooseInput(c)); err != nil {
		return err
	}
	if c.collects() { // the batch has the files
		return nil
	}
	resultPaths, err := a.results.paths(c)
	if err != nil {
		return err
	}
	// The baseline is read whole before anything is written, so a report may replace it.
	if err := a.baseline.read(c); err != nil {
		return err
	}
	inputs := append(resultPaths, a.path, a.testPath)
	for _, other := range append(a.morePaths, a.secondPath) {
		path, _ := splitMember(other)
		inputs = append(inputs, path)
	}
	if err := c.claimInputs(slices.DeleteFunc(inputs, func(path string) bool { return path == "" })...); err != nil {
		return err
	}
	if err := a.output.claim(c); err != nil {
		return err
	}
	return c.claimOutputs(slices.Concat(a.referencePaths, a.certificate.paths(), moreOutputs)...)
}

func (a *audit) checkRoutes() error {
	if !slices.Contains(a.options.Routes, noRoutes) {
		return nil
	}
	if len(a.options.Routes) > 1 {
		return errors.New("--routes takes none or routes, not both")
	}
	a.options.Routes = []string{}
	return nil
}

// start refuses an audit whose estimate of bytes is more than there is, and
// returns the options to run it with.
func (a *audit) start(ctx context.Context, c *call, rows, cols int, bytes float64) (verify.Options, error) {
	if err := a.checkMemory(c, rows, cols, bytes); err != nil {
		return verify.Options{}, err
	}
	c.progress.begin("starting")
	options := a.options
	options.Progress = c.progress.report
	return options, nil
}

func (a *audit) checkMemory(c *call, rows, cols int, bytes float64) error {
	return a.reading.Limits.Memory.Check(fmt.Sprintf("%s of a %d×%d matrix to %d digits", c.command.name, rows, cols, a.options.Digits), bytes)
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

// judging are findings F that can judge a further result R on their proof.
type judging[F, R any] interface {
	verify.Findings
	With(context.Context, R) (F, error)
}

// conclude runs an audit of package verify with the first result, which may be nil,
// judges the others on the same proof, and reports it all.
func conclude[R any, F judging[F, R]](ctx context.Context, c *call, a *audit, results []*R, run func(*R) (F, error)) error {
	if len(results) == 0 {
		results = []*R{nil}
	}
	findings, err := run(results[0])
	for _, result := range results[1:] {
		if err == nil || errors.Is(err, verify.ErrNotProved) {
			findings, err = findings.With(ctx, *result)
		}
	}
	return a.finish(ctx, c, findings, err)
}

// finish takes what an audit of package verify returned, and reports it.
func (a *audit) finish(ctx context.Context, c *call, findings verify.Findings, auditErr error) error {
	if auditErr != nil && !errors.Is(auditErr, verify.ErrNotProved) {
		if a.input.Name == "" || c.collects() {
			return auditErr
		}
		return fmt.Errorf("%s: %w", a.input.Name, auditErr)
	}
	if c.collects() {
		c.batch.collect(a, findings)
		return nil
	}
	saveErr := cmp.Or(a.saveReference(ctx, c, findings, auditErr), a.writeCertificate(ctx, c, findings))
	head := findings.Head()
	head.Input.Name, head.Input.Read, head.Input.SHA256 = a.input.Name, a.input.Read, a.input.SHA256
	head.Warnings = slices.Concat(c.flags.overridden, a.warnings, head.Warnings)
	head.Run = c.run()
	baselineErr := a.baseline.gate(findings)
	if err := cmp.Or(a.output.write(ctx, c, findings), saveErr, baselineErr); err != nil {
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
		if g.Limit.Defined() {
			outcome = fmt.Sprintf("%v %s", g.Limit, outcome)
		}
		return fmt.Sprintf("--%s %s for %s: %s", g.Name, outcome, g.Route, g.Detail)
	}
	if i := slices.IndexFunc(gates, func(g verify.Gate) bool { return g.Verdict == verify.Fail }); i >= 0 {
		return exitError{exitGateFailed, describe(gates[i], "failed")}
	}
	if i := slices.IndexFunc(gates, func(g verify.Gate) bool { return g.Verdict != verify.Pass }); i >= 0 {
		return exitError{exitNotProved, describe(gates[i], "is undecided")}
	}
	return nil
}
