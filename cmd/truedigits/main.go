package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/memory"
)

// The exit statuses. A signal gives 128 plus its number.
const (
	exitDone       = 0
	exitGateFailed = 1
	exitBadInput   = 2
	exitNotProved  = 3
	exitBug        = 70
	exitSignal     = 128
)

// exitError is an error with its own exit status.
type exitError struct {
	status  int
	message string
}

func (e exitError) Error() string { return e.message }

func main() {
	signal.Ignore(syscall.SIGPIPE) // a reader that leaves must not change the exit status
	ran, status, err := memory.Guard(stopSignals)
	c := newCall(os.Args[1:], os.Stdout, os.Stderr)
	switch {
	case err != nil:
		c.say(err.Error())
		status = exitBadInput
	case ran:
	case slices.Equal(c.words, []string{serveWord}):
		status = serve(os.Stdin, os.Stdout, stopSignals())
	default:
		status = supervise(c, stopSignals(), dispatch)
	}
	os.Exit(status)
}

// stopSignals starts to catch the signals that ask the program to stop.
func stopSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	return signals
}

// supervise runs act and returns the exit status. When it is stopped it does not
// wait for act, which may be in a read or a factorisation that nothing can interrupt.
func supervise(c *call, signals <-chan os.Signal, act action) int {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil {
				done <- exitError{exitBug, fmt.Sprintf("internal error: %v; please report it with the command and the input", p)}
			}
		}()
		done <- act(ctx, c)
	}()
	var err error
	select {
	case err = <-done:
	case err = <-c.abort:
	case s := <-signals:
		number, _ := s.(syscall.Signal)
		err = exitError{exitSignal + int(number), "interrupted"}
	}
	cancel()
	c.progress.close()
	c.files.close()
	if err == nil {
		return exitDone
	}
	c.say(err.Error())
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	return exitBadInput
}
