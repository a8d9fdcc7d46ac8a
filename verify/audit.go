package verify

// How an audit is run. Its mathematics is a problem of package audit, which drives
// it. What is left for this package is to take in results and to write findings.

import (
	"context"
	"errors"
	"slices"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/certify"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// ErrNotProved is wrapped by the error of an audit whose reference could not be
// proved within the limits. Such an audit still returns findings, not certified.
// Any other error but the context's means bad data or options.
var ErrNotProved = linalg.ErrNotProved

// binding ties a problem, with its answers A and measurements M, to the public types
// of its results, R, and of its findings, F.
type binding[A, M, R any, F Findings] struct {
	// name is the audit's, and data what the header describes.
	name string
	data input.Matrix
	// warnings are about the request, such as an option that does not apply.
	warnings []string
	problem  *audit.Problem[A, M]
	// accept checks a result against the problem. See [resultOf].
	accept func(R) (audit.Result[A], error)
	// describe writes all the findings but their header, to which it may add warnings and gates.
	// The outcome may lack its reference.
	describe func(context.Context, *audit.Outcome[A, M]) F
	// certify is nil for an audit that has no certificate.
	certify certifier[A, M]
}

// run audits the problem, and the result unless it is nil.
func (b binding[A, M, R, F]) run(ctx context.Context, o Options, result *R) (F, error) {
	var results []audit.Result[A]
	if result != nil {
		accepted, err := b.accept(*result)
		if err != nil {
			var none F
			return none, err
		}
		results = append(results, accepted)
	}
	b.problem.Input = b.data.Format
	outcome, err := audit.Run(ctx, b.problem, o.on(b.data).settings(), results...)
	return b.findings(ctx, outcome, err)
}

// findings takes what package audit returned.
func (b binding[A, M, R, F]) findings(ctx context.Context, o *audit.Outcome[A, M], err error) (F, error) {
	var none F
	if o == nil {
		return none, err
	}
	f := b.describe(ctx, o)
	if ctx.Err() != nil {
		return none, ctx.Err()
	}
	rows, cols := b.data.Dims()
	head := f.Head()
	*head = Header{
		Schema: Schema, Audit: b.name, Precision: Precision(o.Format), TrustDigits: Number(o.TrustDigits),
		Input:    Input{Rows: rows, Cols: cols, Columns: b.data.Columns, Exact: b.data.UseExact},
		Warnings: slices.Concat(b.warnings, o.Warnings, head.Warnings),
		Gates:    append(head.Gates, gatesOf(o.Gates)...),
		kept:     b.keep(o),
	}
	return f, err
}

// kept is the proof behind some findings.
type kept struct {
	// with takes a result of the audit's own type.
	with        func(ctx context.Context, result any) (Findings, error)
	factors     func(context.Context) (*Factors, error)
	certificate func(context.Context) (*certify.File, error)
}

func (b binding[A, M, R, F]) keep(o *audit.Outcome[A, M]) *kept {
	return &kept{
		with: func(ctx context.Context, result any) (Findings, error) {
			accepted, err := b.accept(result.(R))
			if err != nil {
				return nil, err
			}
			next, err := o.With(ctx, accepted)
			return b.findings(ctx, next, err)
		},
		factors: func(ctx context.Context) (*Factors, error) {
			reference, err := o.FullReference(ctx)
			if err != nil {
				return nil, err
			}
			arrays, err := reference.Arrays(ctx)
			if err != nil {
				return nil, err
			}
			return factorsOf(ctx, arrays, o.Working), ctx.Err()
		},
		certificate: func(ctx context.Context) (*certify.File, error) { return b.certificate(ctx, o) },
	}
}

var errNotKept = errors.New("these findings hold no proof, as after reading them from JSON; run the audit again")

// with is the method With of any findings.
func with[F Findings](ctx context.Context, found F, result any) (F, error) {
	var next F
	if found.Head().kept == nil {
		return next, errNotKept
	}
	more, err := found.Head().kept.with(ctx, result)
	next, _ = more.(F)
	return next, err
}

// resultOf returns an answer as the result of a caller.
func resultOf[A any](answer A, p Precision, from Origin) audit.Result[A] {
	return audit.Result[A]{Answer: answer, Format: machine.Format(p), Source: from.Source, Unused: from.Unused}
}

// proofOf starts the description of an outcome's reference.
func proofOf[A, M any](o *audit.Outcome[A, M]) Proof {
	if o.NotProved != nil {
		return Proof{Digits: o.Digits, Reason: o.NotProved.Error()}
	}
	return Proof{Certified: true, Digits: o.Digits}
}

func gatesOf(gates []audit.Gate) []Gate {
	verdicts := map[audit.Decision]Verdict{audit.Yes: Pass, audit.No: Fail, audit.Unknown: Undecided}
	var list []Gate
	for _, g := range gates {
		list = append(list, Gate{Name: g.Name, Limit: Number(g.Limit), Route: g.Route, Verdict: verdicts[g.Passed], Detail: g.Detail})
	}
	return list
}

// remedyOf describes a trial that kept so many of its components.
func remedyOf[A, M any](t audit.Trial[A, M], trusted, components int) Remedy {
	return Remedy{
		Change: t.Advice, Flags: t.Flags, TrustedComponents: trusted, Components: components,
		ChangesProblem: t.Problem != nil,
	}
}

// errorText is "" for nil.
func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// enclosureOf prints x with enough digits to keep the accuracy of a reference
// of the given digits, and to keep apart the values that the reference does.
func enclosureOf(x precision.Ball, digits int) Enclosure {
	mid, rad := x.Decimal(digits + 10)
	return Enclosure{mid, rad}
}

func enclosuresOf(balls []precision.Ball, digits int) []Enclosure {
	list := make([]Enclosure, len(balls))
	for k, x := range balls {
		list[k] = enclosureOf(x, digits)
	}
	return list
}
