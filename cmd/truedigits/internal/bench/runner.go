package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/truedigits/truedigits/precision"
)

// A job is repeated mostRuns times, or until it has taken repeatFor.
const (
	mostRuns  = 9
	repeatFor = 20 * time.Second
)

type measurement struct {
	wall, cpu  float64 // seconds
	bytes      float64 // peak resident memory
	value      precision.Ball
	unresolved int // values that an audit only bounded
}

// A runner measures jobs.
type runner struct {
	limit  time.Duration
	repeat bool
	self   string
	// inputStamp identifies the two programs that make the inputs.
	inputStamp []byte
}

func newRunner(limit time.Duration, repeat bool) (*runner, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if program, err = exec.LookPath(program); err != nil {
		return nil, errors.New(`there is no ./truedigits; run "make bench" in the root of the repository`)
	}
	stamp := sha256.New()
	for _, path := range []string{self, program} {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		_, err = io.Copy(stamp, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
	return &runner{limit, repeat, self, stamp.Sum(nil)}, os.MkdirAll(buildFolder, 0o777)
}

// measure runs the jobs by turns, so that a change in the machine's speed meets them all alike.
func (r *runner) measure(ctx context.Context, jobs ...job) (summaries []measurement, err error) {
	commands, runs := make([][]string, len(jobs)), make([][]measurement, len(jobs))
	for k, j := range jobs {
		if commands[k], err = r.prepare(ctx, j); err != nil {
			return nil, err
		}
	}
	for start := time.Now(); runs[0] == nil || r.repeat && len(runs[0]) < mostRuns && time.Since(start) < repeatFor; {
		for k, j := range jobs {
			m, err := r.runOnce(ctx, j, commands[k])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", j.label, err)
			}
			runs[k] = append(runs[k], m)
		}
	}
	for _, list := range runs {
		summaries = append(summaries, summarize(list))
	}
	return summaries, nil
}

// summarize returns the median times and the largest memory.
func summarize(runs []measurement) measurement {
	median := func(of func(measurement) float64) float64 {
		slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(of(a), of(b)) })
		return (of(runs[(len(runs)-1)/2]) + of(runs[len(runs)/2])) / 2
	}
	summary := runs[0]
	summary.wall = median(func(m measurement) float64 { return m.wall })
	summary.cpu = median(func(m measurement) float64 { return m.cpu })
	for _, m := range runs {
		summary.bytes = max(summary.bytes, m.bytes)
	}
	return summary
}

// A writtenFile stands for a file that another job writes. write returns its path.
type writtenFile interface {
	write(context.Context, *runner) (string, error)
}

// prepare brings a job's program and inputs up to date, and returns its command line.
func (r *runner) prepare(ctx context.Context, j job) (command []string, err error) {
	if j.program == nil {
		command = []string{program}
	} else if command, err = j.program.prepare(ctx); err != nil {
		return nil, err
	}
	for _, arg := range j.args {
		if in, ok := arg.(input); ok {
			if arg, err = r.file(ctx, in); err != nil {
				return nil, fmt.Errorf("making %v: %w", in, err)
			}
		}
		if file, ok := arg.(writtenFile); ok {
			if arg, err = file.write(ctx, r); err != nil {
				return nil, err
			}
		}
		command = append(command, fmt.Sprint(arg))
	}
	return command, nil
}

func (r *runner) file(ctx context.Context, in input) (string, error) {
	path := filepath.Join(buildFolder, fmt.Sprintf("%s-%dx%d.npy", in.kind, in.rows, in.cols))
	return path, refresh(path, r.inputStamp, func() error {
		return run(exec.CommandContext(ctx, r.self, workerCommand, "write", in.kind, strconv.Itoa(in.rows), strconv.Itoa(in.cols), path))
	})
}

func (r *runner) runOnce(ctx context.Context, j job, command []string) (m measurement, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.limit, fmt.Errorf("not done after %v; raise -limit", r.limit))
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	forgetOwnPeak()
	start := time.Now()
	printed, err := output(cmd)
	wall := time.Since(start)
	if err != nil {
		return m, cmp.Or(context.Cause(ctx), err)
	}
	if j.program == nil {
		if !holds(printed) {
			m, err = parseReport(printed, j.rank)
		}
		m.wall, m.cpu = wall.Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	} else {
		m, err = parsePeer(string(printed))
	}
	m.bytes = peakBytes(cmd.ProcessState)
	return m, err
}

// forgetOwnPeak keeps the harness's memory out of that of a child, whose peak Linux starts
// from its parent's. Other systems have no such file.
func forgetOwnPeak() {
	const resetPeak = "5"
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0)
}

// parseReport refuses an audit that proved nothing, or not the rank that is expected.
func parseReport(report []byte, rank int) (m measurement, err error) {
	var parsed struct {
		Reference struct {
			Certified, Quick bool
			Rank, Unresolved int
			Values           []struct{ Mid, Rad string }
			Arrays           []struct{ Entries []struct{ Mid, Rad string } }
		}
	}
	if err := json.Unmarshal(report, &parsed); err != nil {
		return m, err
	}
	reference := parsed.Reference
	switch {
	case !reference.Certified:
		return m, errors.New("the reference is not certified")
	case rank != 0 && reference.Rank != rank:
		return m, fmt.Errorf("the rank was not proved to be %d", rank)
	}
	m.unresolved = reference.Unresolved
	if n := len(reference.Values); n > 0 {
		value := reference.Values[n-1]
		if reference.Quick {
			value = reference.Values[0]
		}
		m.value, err = precision.ParseBall(value.Mid, value.Rad)
	}
	if len(reference.Arrays) > 0 {
		first := reference.Arrays[0].Entries[0]
		m.value, err = precision.ParseBall(first.Mid, first.Rad)
	}
	return m, err
}

func parsePeer(line string) (m measurement, err error) {
	mid, rad := "", "0"
	if n, _ := fmt.Sscan(line, &m.wall, &m.cpu, &mid, &rad); n < 3 {
		return m, fmt.Errorf("it printed %.60q, not two times and a value", line)
	}
	m.value, err = precision.ParseBall(mid, rad)
	return m, err
}

// run adds to the error of a command what it said on standard error, as one line.
func run(cmd *exec.Cmd) error {
	var said strings.Builder
	cmd.Stderr = &said
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w: %.400s", err, strings.Join(strings.Fields(said.String()), " "))
	}
	return nil
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var printed bytes.Buffer
	cmd.Stdout = &printed
	err := run(cmd)
	return printed.Bytes(), err
}
