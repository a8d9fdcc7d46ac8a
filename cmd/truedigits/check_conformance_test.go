package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// beyondCertificates are the reasons for which a conformance case may give no certificate.
var beyondCertificates = []string{"the kernel is", "complex", "classes", "pencils", "--quick", "was not proved"}

// TestConformanceCertificates certifies and checks every case of every set in the folder
// TRUEDIGITS_CONFORMANCE. make conformance runs it.
func TestConformanceCertificates(t *testing.T) {
	folder := os.Getenv("TRUEDIGITS_CONFORMANCE")
	if folder == "" {
		t.Skip("TRUEDIGITS_CONFORMANCE is not set")
	}
	sets, _ := filepath.Glob(filepath.Join(folder, "*", "cases.json"))
	outcomes := map[string]int{}
	for _, set := range append(sets, filepath.Join(folder, "cases.json")) {
		var cases []struct {
			Name string
			Args []string
		}
		text, err := os.ReadFile(set)
		if err == nil {
			err = json.Unmarshal(text, &cases)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range cases {
			if slices.Contains(certifiedAudits, c.Args[0]) {
				t.Run(c.Name, func(t *testing.T) {
					t.Chdir(filepath.Dir(set))
					outcomes[certifyCase(t, c.Args)]++
				})
			}
		}
	}
	for outcome, count := range outcomes {
		t.Logf("%d cases: %s", count, outcome)
	}
	if outcomes["holds"] == 0 {
		t.Error("no certificate holds")
	}
}

func certifyCase(t *testing.T, args []string) (outcome string) {
	run := func(words ...string) (status int, stderr string) {
		var said strings.Builder
		status = supervise(newCall(words, io.Discard, &said), nil, dispatch)
		return status, said.String()
	}
	path := filepath.Join(t.TempDir(), "case.cert")
	status, said := run(append(args, "--certificate", path)...)
	if status == exitBadInput {
		if plain, _ := run(args...); plain != status {
			t.Errorf("only --certificate fails: %s", said)
		}
		return "input refused"
	}
	inputs := args[1:]
	if k := slices.IndexFunc(inputs, func(word string) bool { return strings.HasPrefix(word, "-") }); k >= 0 {
		inputs = inputs[:k]
	}
	status, verdict := run(append([]string{"check", path}, inputs...)...)
	if _, why, nothing := strings.Cut(said, "leaves out everything"); nothing {
		why, _, _ = strings.Cut(why, "\n")
		isWhy := func(reason string) bool { return strings.Contains(why, reason) }
		if status != exitGateFailed || !slices.ContainsFunc(beyondCertificates, isWhy) {
			t.Errorf("status %d: %s", status, verdict)
		}
		return "no certificate" + why
	}
	if status != exitDone {
		t.Errorf("status %d: %s", status, verdict)
	}
	if _, what, partly := strings.Cut(said, "leaves out "); partly {
		what, _, _ = strings.Cut(what, "\n")
		return "holds without " + what
	}
	return "holds"
}
