package verify

import (
	"context"
	"io"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/certify"
)

// Certificate is an audit's input, a witness and its claims, which package check can
// prove again without this one. docs/certificate.md says what it covers.
type Certificate struct {
	// Uncertified says, in a clause each, what the audit proved and the certificate does not.
	Uncertified []string

	file *certify.File
}

// Write writes the certificate, with the notes as lines of free text.
func (c *Certificate) Write(ctx context.Context, w io.Writer, notes ...string) error {
	return c.file.Write(ctx, w, notes...)
}

// Certificate returns a certificate of the reference and of the digits of the first
// result. For a problem that has none, it returns one that says why and does not
// hold. Findings that were read back from JSON give an error.
func (h *Header) Certificate(ctx context.Context) (*Certificate, error) {
	if h.kept == nil {
		return nil, errNotKept
	}
	file, err := h.kept.certificate(ctx)
	if err != nil {
		return nil, err
	}
	return &Certificate{Uncertified: file.Uncertified, file: file}, nil
}

// A certifier certifies a full reference and a measured result, which may be nil.
type certifier[A, M any] func(context.Context, *audit.Outcome[A, M], *audit.Attempt[A, M]) (*certify.File, error)

// certificate returns that of an outcome.
func (b binding[A, M, R, F]) certificate(ctx context.Context, o *audit.Outcome[A, M]) (*certify.File, error) {
	switch {
	case b.data.Imag != nil:
		return certify.Nothing("the input is complex"), nil
	case b.certify == nil:
		return certify.Nothing("%s has no certificate", b.name), nil
	case o.Reference == nil:
		return certify.Nothing("the reference was not proved"), nil
	case b.data.Sums != nil:
		return certify.Nothing("one pass keeps no rows for a checker to start from"), nil
	}
	var results []*audit.Attempt[A, M]
	for _, a := range o.Attempts {
		if a.IsResult() {
			results = append(results, a)
		}
	}
	if o.Quick && results != nil {
		return certify.Nothing("a quick proof leaves no witness; leave out --quick"), nil
	}
	var first *audit.Attempt[A, M]
	if results != nil && results[0].Failure == nil {
		first = results[0]
	}
	file, err := b.certify(ctx, o, first)
	if err != nil || file.ClaimsNothing() {
		return file, err
	}
	if results != nil && first == nil {
		file.LeaveOut("the digits of the result, which could not be measured")
	}
	if len(results) > 1 {
		file.LeaveOut("the digits of the results after the first")
	}
	return file, nil
}
