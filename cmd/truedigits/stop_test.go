package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/truedigits/truedigits/verify"
)

func superviseAction(signals chan os.Signal, act action) outcome {
	var stdout, stderr bytes.Buffer
	status := supervise(newCall(nil, &stdout, &stderr), signals, act)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestInterruptDoesNotWaitForWorkThatIgnoresIt(t *testing.T) {
	signals := make(chan os.Signal)
	got := superviseAction(signals, func(context.Context, *call) error {
		signals <- os.Interrupt
		<-t.Context().Done()
		return nil
	})
	if want := (outcome{130, "", "truedigits: interrupted\n"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestInterruptedWriteKeepsTheOldFile(t *testing.T) {
	inFolderWith(t, map[string]string{"old.csv": "old"})
	signals := make(chan os.Signal)
	got := superviseAction(signals, func(ctx context.Context, c *call) error {
		if err := c.claimFolder("figures"); err != nil {
			return err
		}
		return c.writeFile(ctx, "old.csv", func(w io.Writer) (err error) {
			w.Write(make([]byte, 1<<17))
			for signals <- os.Interrupt; err == nil; time.Sleep(time.Millisecond) {
				_, err = w.Write([]byte("new"))
			}
			return err
		})
	})
	if kept, _ := os.ReadFile("old.csv"); got.status != 130 || string(kept) != "old" || !slices.Equal(filesHere(t), []string{"old.csv"}) {
		t.Errorf("got %+v, with %d bytes in old.csv and the files %q", got, len(kept), filesHere(t))
	}
}

func TestPanicIsOneLine(t *testing.T) {
	got := superviseAction(nil, func(context.Context, *call) error { panic("two\nlines") })
	if got.status != exitBug || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, `internal error: two\nlines`) {
		t.Errorf("got %+v", got)
	}
}

func TestClosedPipeIsQuietAndKeepsTheStatus(t *testing.T) {
	for line, want := range map[string]int{"gen gaussian": exitDone, "svd --example hilbert --min-digits 12": exitGateFailed} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		reader.Close()
		cmd := exec.Command(program, strings.Fields(line)...)
		var stderr strings.Builder
		cmd.Stdout, cmd.Stderr = writer, &stderr
		cmd.Run()
		writer.Close()
		if status := cmd.ProcessState.ExitCode(); status != want || strings.Contains(stderr.String(), "pipe") {
			t.Errorf("%s: status %d, want %d; %s", line, status, want, &stderr)
		}
	}
}

func TestOutgrowingTheMemoryLimitEndsTheCall(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	got := superviseAction(nil, func(ctx context.Context, c *call) error {
		watchMemory(ctx, c, 1e-4)
		<-ctx.Done()
		return nil
	})
	if got.status != exitBadInput || !strings.Contains(got.stderr, "ran out of memory") {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyPassedGatesGiveSuccess(t *testing.T) {
	for _, c := range []struct {
		verdicts []verify.Verdict
		want     int
	}{
		{[]verify.Verdict{verify.Pass, verify.Pass}, exitDone},
		{[]verify.Verdict{verify.Undecided, verify.Fail}, exitGateFailed},
		{[]verify.Verdict{verify.Pass, verify.Undecided}, exitNotProved},
		{[]verify.Verdict{""}, exitNotProved},
	} {
		var gates []verify.Gate
		for _, verdict := range c.verdicts {
			gates = append(gates, verify.Gate{Verdict: verdict})
		}
		if exit, _ := errors.AsType[exitError](gatesError(gates)); exit.status != c.want {
			t.Errorf("%q gave status %d, want %d", c.verdicts, exit.status, c.want)
		}
	}
}
