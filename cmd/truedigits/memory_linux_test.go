package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// underCap runs a command line in a shell, with that many kilobytes of address space.
func underCap(t *testing.T, kilobytes int, line string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("ulimit -v %d && exec %s %s", kilobytes, program, line))
	// Without this, whether a build that links the C library gets as far as main is a matter of luck.
	cmd.Env = append(os.Environ(), "MALLOC_ARENA_MAX=1")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Run()
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// lowestCap returns a cap at which the program can start: the first of those in steps at which it always does, and one more.
func lowestCap(t *testing.T) int {
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector needs address space of its own")
	}
	const step, most = 100_000, 4_000_000
	const tries = 8 // since the runtime places its heap at random, and starts threads as it needs them
	for kilobytes := 6 * step; kilobytes < most; kilobytes += step {
		starts := 0
		for starts < tries && underCap(t, kilobytes, "--version").status == exitDone {
			starts++
		}
		if starts == tries {
			return kilobytes + step
		}
	}
	t.Fatal("the program starts under no cap")
	return 0
}

func TestALadderOfCapsGivesAnswersOrOneLine(t *testing.T) {
	// --max-memory gets past the estimates, so that one allocation meets the cap.
	lines := []string{
		"svd --example graded --rows 8",
		"gen gaussian --rows 14000 --cols 14000 --max-memory 1000 -o x.npy",
		"flow --example relu --width 4000000 --max-memory 100000",
		"study sweep --n 10000 --m 10000 --seeds 1",
	}
	rungs := []int{0, 100_000, 400_000}
	if os.Getenv("TRUEDIGITS_SOAK") != "" {
		lines = append(lines, "flow --example relu", "svd --example graded --rows 600")
		rungs = append(rungs, 50_000, 200_000, 300_000, 600_000)
	}
	inFolderWith(t, nil)
	lowest, answers, refusals := lowestCap(t), 0, 0
	for _, rung := range rungs {
		for _, line := range lines {
			switch got := underCap(t, lowest+rung, line); {
			case got.status == exitDone && got.stdout != "":
				answers++
			case got.status == exitBadInput && strings.Count(got.stderr, "\n") == 1 && strings.Contains(got.stderr, "memory"):
				refusals++
			default:
				t.Errorf("%s under %d KB: status %d, %.300s", line, lowest+rung, got.status, got.stderr)
			}
		}
	}
	if answers == 0 || refusals == 0 {
		t.Errorf("%d answers and %d refusals; the ladder should have both", answers, refusals)
	}
}

func TestACapChangesNothingElse(t *testing.T) {
	inFolderWith(t, map[string]string{"x.csv": "3,0\n0,4\n"})
	roomy := lowestCap(t) + 2_000_000
	for _, line := range []string{"svd x.csv", "svd x.csv --min-digits 40 --digits 50 --result S=r.txt", "svd x.csv --var A"} {
		if got, want := underCap(t, roomy, line), runLine(line); got != want {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
	for _, line := range []string{"svd - <x.csv", "svd /dev/fd/3 3<x.csv"} {
		if got := underCap(t, roomy, line); got.status != exitDone {
			t.Errorf("%s: %+v", line, got)
		}
	}
}
