package reports

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

func TestReadSaysWhatIsWrong(t *testing.T) {
	sound := report(t, madeUp(3), JSON, Options{})
	edit := func(from, to string) string { return strings.Replace(sound, from, to, 1) }
	for _, c := range []struct{ text, want string }{
		{"", "not a truedigits report"},
		{"1,2\n3,4\n", "not a truedigits report"},
		{"<!doctype html>", "not a truedigits report"},
		{`{"name": "package"}`, "not a truedigits report"},
		{`{"schema": 2, "audit": {"kind": "svd"}}`, "schema 2, and this version reads up to 1: upgrade"},
		{edit(`"audit": "svd"`, `"audit": "qr\n"`), `the audit "qr\n", which this version does not have`},
		{sound[:40], "damaged report: line 4: unexpected end"},
		{sound + sound, "after top-level value"},
		{edit(`"rows": 3`, `"rows": "three"`), "input.rows cannot be the string"},
		{edit(`"certified": true,`, ``), "reference.certified is missing"},
		{edit(`"trusted_values": 2`, `"trusted_values": null`), "routes[0].trusted_values is missing"},
		{edit(`"rank": 3`, `"rank": 4`), "reference.rank is 4, but must be from 0 to 3"},
		{edit(`"rad": "1e-32"`, `"rad": "-1"`), `reference.values[0] has the radius "-1"`},
		{edit(`"mid": "1.0`, `"mid": "=1.0`), "reference.values[0] has the midpoint"},
		{edit(`"run":`, `"gates": [{"name": "", "route": "", "verdict": "ok", "detail": ""}], "run":`), `gates[0].verdict is "ok"`},
	} {
		_, err := Read(strings.NewReader(c.text))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, c.want)
		}
	}
}

func TestReadTakesOtherEncodingsAndLaterFields(t *testing.T) {
	sound := report(t, madeUp(3), JSON, Options{})
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sound)
	must(t, err)
	for _, text := range []string{utf16, "\ufeff" + sound, strings.Replace(sound, "{", `{"added_later": [1],`, 1)} {
		if got := report(t, read(t, text), JSON, Options{}); got != sound {
			t.Errorf("%.20q reads as\n%s", text, got)
		}
	}
}

func TestMissingNumberIsUndefinedNotZero(t *testing.T) {
	text := strings.ReplaceAll(report(t, madeUp(3), JSON, Options{}), `"rel_error"`, `"other"`)
	if got := read(t, text).(*verify.Spectrum).Routes[1].Values[2].RelError; got.Defined() {
		t.Errorf("a missing error reads as %v", got)
	}
}

// eachEdit calls try once for each way of spoiling one place below node, looking
// only at the first element of a list.
func eachEdit(node any, try func()) {
	spoil := func(original any, set func(any)) {
		var edits []any
		switch v := original.(type) {
		case float64:
			edits = []any{nil, -1, 0, 1e9, 1e308}
		case string:
			edits = []any{""}
		case bool:
			edits = []any{!v}
		case []any:
			edits = []any{nil, v[:len(v)/2], append(v[:len(v):len(v)], v[:min(len(v), 1)]...)}
		case object:
			edits = []any{nil}
		}
		for _, edit := range edits {
			set(edit)
			try()
		}
		set(original)
		eachEdit(original, try)
	}
	switch v := node.(type) {
	case object:
		for key, child := range v {
			spoil(child, func(edit any) { v[key] = edit })
		}
	case []any:
		if len(v) > 0 {
			spoil(v[0], func(edit any) { v[0] = edit })
		}
	}
}

// checkReadable fails if text is refused unclearly, or is read but cannot be shown.
func checkReadable(t *testing.T, text string, formats ...Format) {
	findings, err := Read(strings.NewReader(text))
	if err != nil {
		if message := err.Error(); message != words.Printable(message) || len(message) > 500 {
			t.Errorf("unclear message %q", message)
		}
		return
	}
	for _, format := range formats {
		must(t, Write(io.Discard, findings, format, Options{}))
	}
}

// TestEditedReports edits the shortest saved report of each kind of findings.
func TestEditedReports(t *testing.T) {
	shortest := map[string]string{}
	for _, text := range savedReports(t) {
		audit := read(t, text).Head().Audit
		if shortest[audit] == "" || len(text) < len(shortest[audit]) {
			shortest[audit] = text
		}
	}
	for _, text := range shortest {
		var tree any
		must(t, json.Unmarshal([]byte(text), &tree))
		eachEdit(tree, func() {
			edited, err := json.Marshal(tree)
			must(t, err)
			checkReadable(t, string(edited), Text)
		})
	}
}

func FuzzRead(f *testing.F) {
	f.Add(report(f, madeUp(2), JSON, Options{}))
	for _, text := range savedReports(f) {
		if len(text) < 20_000 {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) { checkReadable(t, text, Text, JSON, CSV, Markdown, HTML, JUnit, LaTeX) })
}
