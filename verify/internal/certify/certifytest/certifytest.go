// Package certifytest lets a test ask the checker for a second opinion.
package certifytest

import (
	"bytes"
	"context"
	"io"
	"testing"

	"github.com/truedigits/truedigits/verify/check"
)

// Writer is a certificate that is ready to be written.
type Writer interface {
	Write(ctx context.Context, w io.Writer, notes ...string) error
}

// Holds ends the test unless certify gives a certificate that holds. It returns that as the checker read it.
func Holds[W Writer](t testing.TB, certify func(context.Context) (W, error)) *check.Certificate {
	t.Helper()
	var text bytes.Buffer
	w, err := certify(t.Context())
	if err == nil {
		err = w.Write(t.Context(), &text, "a note of two lines\nend")
	}
	if err != nil {
		t.Fatalf("writing the certificate: %v", err)
	}
	c, err := check.Read(bytes.NewReader(text.Bytes()))
	if err == nil {
		err = c.Check(nil)
	}
	if err != nil {
		t.Fatalf("%v\n%.4000s", err, text.String())
	}
	return c
}
