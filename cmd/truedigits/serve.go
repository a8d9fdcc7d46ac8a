package main

// One process for many command lines. Starting the program takes longer than a small
// audit, so the Python package keeps it running between them. The protocol is private to
// that package, which comes with its own copy of the program.

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"time"
)

const (
	serveWord = "--serve"
	// serveIdle is how long the program waits for the next request before it ends.
	serveIdle = time.Second
)

// A request and its reply are each one line of JSON.
type (
	request struct {
		Folder string   `json:"folder"`
		Words  []string `json:"words"`
	}
	reply struct {
		Status int    `json:"status"`
		Stdout string `json:"stdout"`
		Stderr string `json:"stderr"`
	}
)

// serve answers requests until its input ends, a signal comes, or it has been idle.
func serve(in io.Reader, out io.Writer, fromSystem <-chan os.Signal) int {
	signals := make(chan os.Signal, 2)
	go func() { signals <- <-fromSystem }()
	requests := make(chan request)
	go func() {
		for decoder := json.NewDecoder(in); ; {
			var r request
			if decoder.Decode(&r) != nil {
				signals <- os.Interrupt // The caller is gone: stop its audit too.
				return
			}
			requests <- r
		}
	}()
	for {
		select {
		case r := <-requests:
			answer := r.run(signals)
			// After a signal or a bug, work may have been left running.
			if json.NewEncoder(out).Encode(answer) != nil || answer.Status >= exitBug {
				return answer.Status
			}
		case <-signals:
			return exitSignal
		case <-time.After(serveIdle):
			return exitDone
		}
	}
}

func (r request) run(signals <-chan os.Signal) reply {
	if err := os.Chdir(r.Folder); err != nil {
		return reply{Status: exitBadInput, Stderr: err.Error()}
	}
	// Windows cannot remove the folder while a process is in it.
	defer os.Chdir(os.TempDir())
	var stdout, stderr strings.Builder
	status := supervise(newCall(r.Words, &stdout, &stderr), signals, dispatch)
	return reply{status, stdout.String(), stderr.String()}
}
