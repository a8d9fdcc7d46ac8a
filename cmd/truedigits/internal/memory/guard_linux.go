package memory

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// guardedVariable tells a child that it is one, and which of its files is the real standard error.
const guardedVariable = "TRUEDIGITS_GUARDED"

// arenasVariable bounds the arenas of the C library, which go install links in. It would otherwise
// reserve 64 MB for each thread, and leave too little for the next thread's stack.
const arenasVariable = "MALLOC_ARENA_MAX"

// lastWords are what Go's runtime and the C library say when the system refuses them memory or a thread's stack.
var lastWords = []string{
	"out of memory", "cannot allocate memory", "failed to reserve", "cannot map pages", "failed to create new OS " +
		"thread",
	"pthread_create failed", "malloc failed", "failed to map segment",
}

// Guard deals with the limits that ulimit -v and -d set. One allocation past them ends a Go program at once,
// with a dump of its stacks, and nothing inside the program can prevent that. So under such a limit Guard runs the
// program again as a child, passes the signals on, and returns its exit status; or, in place of that dump, an error.
// If ran is false, there is no such limit or this is the child, and the caller does the work itself.
func Guard(catchSignals func() <-chan os.Signal) (ran bool, status int, err error) {
	limit := min(limitOn(unix.RLIMIT_AS), limitOn(unix.RLIMIT_DATA))
	if math.IsInf(limit, 1) {
		return false, 0, nil
	}
	if stderr, err := strconv.Atoi(os.Getenv(guardedVariable)); err == nil {
		os.Stderr = os.NewFile(uintptr(stderr), "/dev/stderr") // the runtime goes on writing to file 2
		// The heap grows in steps of 64 MB, so garbage must go well before the limit is reached.
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(inUse()+0.8*free())))
		return false, 0, nil
	}
	program, err := os.Executable()
	if err != nil {
		return false, 0, nil
	}
	restartLean(program)
	child, dump, err := startChild(program)
	if err != nil {
		return false, 0, nil
	}
	signals := catchSignals()
	go func() {
		for s := range signals {
			child.Process.Signal(s)
		}
	}()
	child.Wait()
	status = child.ProcessState.ExitCode()
	if end := child.ProcessState.Sys().(syscall.WaitStatus); end.Signaled() {
		status = 128 + int(end.Signal()) // as a shell has it
	}
	isLastWord := func(words string) bool { return bytes.Contains(dump.Bytes(), []byte(words)) }
	if status != 0 && slices.ContainsFunc(lastWords, isLastWord) {
		return true, status, fmt.Errorf("ran out of memory within the %.3g GB that ulimit allows; "+
			"%s, or raise that limit",
			limit/gigabyte, askForLess)
	}
	os.Stderr.Write(dump.Bytes())
	return true, status, nil
}

// restartLean starts this program anew, so that the C library takes less address space for each
// thread. It returns if that has been done, or fails.
func restartLean(program string) {
	const threadStack = 1 << 20 // Goroutines have stacks of their own.
	_, isSet := os.LookupEnv(arenasVariable)
	var stack unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_STACK, &stack) != nil || isSet && stack.Cur <= threadStack {
		return
	}
	if unix.Setrlimit(unix.RLIMIT_STACK, &unix.Rlimit{Cur: min(stack.Cur, threadStack), Max: stack.Max}) != nil {
		return
	}
	syscall.Exec(program, os.Args, append([]string{arenasVariable + "=1"}, os.Environ()...))
	unix.Setrlimit(unix.RLIMIT_STACK, &stack)
}

// startChild starts this program again. What its runtime writes goes to dump.
func startChild(program string) (child *exec.Cmd, dump *bytes.Buffer, err error) {
	// A copy at a free number, since the child must keep any files that the shell has opened for it.
	stderr, err := unix.Dup(int(os.Stderr.Fd()))
	if err != nil {
		return nil, nil, err
	}
	defer unix.Close(stderr)
	dump = &bytes.Buffer{}
	child = &exec.Cmd{
		Path: program, Args: os.Args, Env: append(os.Environ(), fmt.Sprint(guardedVariable, "=", stderr)),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: dump,
		SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	}
	runtime.LockOSThread() // the child lives as long as the thread that starts it
	return child, dump, child.Start()
}

// limitOn returns the bytes that a limit of the system allows.
func limitOn(resource int) float64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
		return math.Inf(1)
	}
	return float64(limit.Cur)
}
