package reports

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

// maxReportBytes is far above the report of the largest input.
const maxReportBytes = 256 << 20

var errNotReport = errors.New(
	"not a truedigits report: give a file that was written with -o FILE.json or --format json",
)

// Read reads findings that were written as JSON, by this version or an earlier
// one. It checks that they are whole and consistent, but cannot prove them again.
func Read(r io.Reader) (verify.Findings, error) {
	text, err := readObject(r)
	if err != nil {
		return nil, err
	}
	var saved map[string]any
	if err := json.Unmarshal(text, &saved); err != nil {
		return nil, damaged(syntaxFault(err, text))
	}
	a, err := savedAudit(saved)
	if err != nil {
		return nil, err
	}
	findings := reflect.New(a.findings).Interface().(verify.Findings)
	if err := json.Unmarshal(text, findings); err != nil {
		return nil, damaged(syntaxFault(err, text))
	}
	if err := checkPresent(findings, saved); err != nil {
		return nil, damaged(err)
	}
	if _, err := auditFor(findings); err != nil {
		return nil, damaged(err)
	}
	return findings, nil
}

// readObject reads all of r, if it starts as a JSON object does. It takes UTF-16
// too, which is what redirection makes in Windows PowerShell.
func readObject(r io.Reader) ([]byte, error) {
	in := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	start, err := in.Peek(512)
	if err != nil && err != io.EOF {
		return nil, err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		return nil, errNotReport
	}
	text, err := io.ReadAll(io.LimitReader(in, maxReportBytes+1))
	if len(text) > maxReportBytes {
		return nil, fmt.Errorf("not a truedigits report: it is over %d MiB", maxReportBytes>>20)
	}
	return text, err
}

func savedAudit(saved map[string]any) (audit, error) {
	schema, _ := saved["schema"].(float64)
	name, named := saved["audit"].(string)
	a, known := audits[name]
	switch {
	case schema > verify.Schema:
		return a, fmt.Errorf("the report has schema %g, and this version reads up to %d: upgrade truedigits", schema,
			verify.Schema)
	case schema < 1 || !named:
		return a, errNotReport
	case !known:
		return a, fmt.Errorf("the report is of the audit %s, which this version does not have: upgrade truedigits",
			words.Excerpt(name))
	}
	return a, nil
}

func damaged(err error) error {
	return fmt.Errorf("damaged report: %s; run the audit again", words.Printable(err.Error()))
}

// syntaxFault rewords an error of encoding/json for someone who has the file open.
func syntaxFault(err error, text []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:min(syntax.Offset, int64(len(text)))], []byte("\n"))
		return fmt.Errorf("line %d: %w", line, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%.80s cannot be the %.40s that it is", cmp.Or(mismatch.Field, "a field"), mismatch.Value)
	}
	return err
}
