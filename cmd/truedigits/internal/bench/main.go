// Command bench times truedigits beside its peers and prints Markdown tables.
// "make bench" runs it from the root of the repository.
//
// Every measurement is a process of its own. An audit is timed whole, from start
// to exit; a peer times its decomposition or product alone, and prints one line:
//
//	WALL_SECONDS CPU_SECONDS VALUE [RADIUS]
//
// VALUE is its smallest singular value (beside a quick audit, its largest value), or
// an entry of its product, and is held against our enclosure.
// Peak memory is always that of the whole process. Linux counts the parent's peak
// into it, so the driver leaves all matrices to workers.
//
// The exit status is 1 if a row could not be measured or a peer's answer is
// wrong. A missed target or a peer that is not installed does not change it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const scalingName = "scaling"

var (
	program     = "./truedigits"
	buildFolder = filepath.Join("build", "bench")
	peerFolder  = filepath.Join("cmd", "truedigits", "internal", "bench", "peers")
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	if len(os.Args) > 1 && os.Args[1] == workerCommand {
		stop() // a worker has nothing to save, and dies at once
		err = work(context.Background(), os.Args[2:])
	} else {
		err = drive(ctx)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func drive(ctx context.Context) error {
	only := flag.String("only", "", "run only the rows of these `NAMES`, between commas; 500 picks 500-qd, 500-mpfr, …")
	small := flag.Bool("small", false, "run at tiny sizes, to try the harness; no target is judged")
	limit := flag.Duration("limit", 30*time.Minute, "give up on a process after this `TIME`")
	flag.Parse()
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected %q; name rows with -only", flag.Arg(0))
	}
	size := fullSize
	if *small {
		size = smallSize
	}
	rows, scaling, err := pick(allRows(size), *only)
	if err != nil {
		return err
	}
	r, err := newRunner(*limit, !*small)
	if err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), runtime.Version())
	failed := printRows(ctx, r, rows, !*small)
	if scaling && ctx.Err() == nil && !printScaling(ctx, r, size) {
		failed = append(failed, scalingName)
	}
	switch {
	case ctx.Err() != nil:
		return errors.New("stopped")
	case failed != nil:
		return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
	}
	return nil
}

// pick returns the rows that -only names, and whether it names the scaling table.
func pick(rows []row, only string) (picked []row, scaling bool, err error) {
	if only == "" {
		return rows, true, nil
	}
	wanted := strings.Split(only, ",")
	for _, name := range wanted {
		if name != scalingName && !slices.ContainsFunc(rows, func(r row) bool { return r.answersTo(name) }) {
			var names []string
			for _, r := range rows {
				names = append(names, r.name)
			}
			return nil, false, fmt.Errorf("no row is named %q; choose from %s, %s", name, strings.Join(names, ", "), scalingName)
		}
	}
	for _, r := range rows {
		if slices.ContainsFunc(wanted, r.answersTo) {
			picked = append(picked, r)
		}
	}
	return picked, slices.Contains(wanted, scalingName), nil
}
