package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/term"

	"github.com/truedigits/truedigits/verify"
)

const program = "truedigits"

// version overrides the build's own: go build -ldflags "-X main.version=v1.2.3".
var version string

// call is one run of the program.
type call struct {
	// words is the command line without the program's name.
	words []string
	// command, flags and arguments are set before an action starts.
	command   command
	flags     *flagSet
	arguments []string

	stdout, stderr io.Writer
	progress       *progress
	files          fileClaims
	// batch is nil unless FILE has turned out to be a 3-D array.
	batch *batch
	// abort takes an error that ends the run at once.
	abort chan error
}

func newCall(words []string, stdout, stderr io.Writer) *call {
	return &call{words: words, stdout: stdout, stderr: stderr, progress: newProgress(stderr), abort: make(chan error, 1)}
}

// run says how to repeat this call.
func (c *call) run() verify.Run {
	return verify.Run{Command: append([]string{program}, c.words...), Version: programVersion(), Platform: platform()}
}

func programVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
		return build.Main.Version
	}
	return "devel"
}

func platform() string { return runtime.GOOS + "/" + runtime.GOARCH + " " + runtime.Version() }

// oneArgument returns the only argument; what describes it, as "a FILE".
func (c *call) oneArgument(what string) (string, error) {
	switch len(c.arguments) {
	case 0:
		return "", fmt.Errorf("%s needs %s; see '%s %[1]s --help'", c.command.name, what, program)
	case 1:
		return c.arguments[0], nil
	}
	return "", fmt.Errorf("%s takes one argument, but got both %q and %q; quote a name that has spaces", c.command.name, c.arguments[0], c.arguments[1])
}

// say writes one line to standard error.
func (c *call) say(message string) {
	c.progress.hide()
	fmt.Fprintf(c.stderr, "%s: %s\n", program, printable(message))
}

func (c *call) warn(message string) { c.say("warning: " + message) }

// writeStdout lets write fill standard output. A reader that has left, as head does, is no error.
func (c *call) writeStdout(ctx context.Context, write func(io.Writer) error) error {
	c.progress.hide()
	err := write(stoppableWriter{ctx, c.stdout})
	if isClosedPipe(err) {
		return nil
	}
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return fmt.Errorf("cannot write to standard output: %w", failure.Err)
	}
	return err
}

// print writes text to standard output.
func (c *call) print(ctx context.Context, text string) error {
	return c.writeStdout(ctx, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func isClosedPipe(err error) bool {
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) ||
		runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData))
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// takesControlCodes reports whether w is a terminal that can show colour and redraw a line.
func takesControlCodes(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("TERM") != "dumb" && enableControlCodes(w.(*os.File))
}

// printable spells out whatever a terminal would act on, line ends included.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text { // a byte that is not UTF-8 comes as U+FFFD
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
