package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/truedigits/truedigits/verify"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){program: main}) }

// TestScripts runs testdata/script. There, "status N ARGS" runs the program and expects the exit status N.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", RequireExplicitExec: true, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"status": func(ts *testscript.TestScript, _ bool, args []string) {
			status := 0
			err := ts.Exec(program, args[1:]...)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				status, err = exit.ExitCode(), nil
			}
			if ts.Check(err); strconv.Itoa(status) != args[0] {
				ts.Fatalf("exit status %d, want %s", status, args[0])
			}
		},
	}})
}

// outcome is what a run of the program left.
type outcome struct {
	status         int
	stdout, stderr string
}

// runLine runs a command line in this process. Its words are split at spaces only.
func runLine(line string) outcome {
	var stdout, stderr bytes.Buffer
	status := supervise(newCall(strings.Split(line, " "), &stdout, &stderr), nil, dispatch)
	return outcome{status, stdout.String(), stderr.String()}
}

// inFolderWith moves the test to a new folder with these files.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// wantRefusal checks for status 2, no output, and one line that holds the message.
func wantRefusal(t *testing.T, line, message string) {
	t.Helper()
	got := runLine(line)
	if got.status != exitBadInput || got.stdout != "" || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, message) {
		t.Errorf("%s\n got %+v\nwant status 2 and one line with %q", line, got, message)
	}
}

// spectrumOf runs an audit that must succeed, and returns its findings.
func spectrumOf(t *testing.T, line string) *verify.Spectrum {
	t.Helper()
	got := runLine(line + " --format json")
	var findings verify.Spectrum
	if err := json.Unmarshal([]byte(got.stdout), &findings); err != nil || got.status != exitDone {
		t.Fatalf("%s: status %d, %v\n%s", line, got.status, err, got.stderr)
	}
	return &findings
}

func filesHere(t *testing.T) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
