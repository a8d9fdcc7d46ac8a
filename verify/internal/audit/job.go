package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/machine"
)

// Job is one run of a problem. It runs each route at most once in each format.
type Job[A any] struct {
	Settings
	// Results are the caller's answers that can be measured.
	Results []Result[A]
	// Picked names the routes that are reported, in order.
	Picked []string
	// Guessed says that the problem is itself a guess, which is worth no dear search for another.
	Guessed bool

	routes []Route[A]
	runs   *runs[A]
}

type runKey struct {
	route  string
	format machine.Format
}

// runs holds a function that waits for each route that was started.
type runs[A any] struct {
	sync.Mutex
	waits map[runKey]func() (A, error)
}

func newJob[A any](routes []Route[A], s Settings, results []Result[A]) (*Job[A], error) {
	j := &Job[A]{Settings: s, routes: routes, runs: &runs[A]{waits: map[runKey]func() (A, error){}}}
	for _, r := range results {
		if r.Failure == nil {
			j.Results = append(j.Results, r)
		}
		j.Working = max(j.Working, digitsToTell(r.Format.Digits()))
	}
	j.Quick = s.Quick && len(j.Results) > 0
	return j, j.pickRoutes()
}

// pickRoutes picks the routes that were asked for, or else the usual ones. A quick
// audit has none.
func (j *Job[A]) pickRoutes() error {
	var all []string
	for _, r := range j.routes {
		all = append(all, r.Name)
		if j.Routes == nil && !r.OnRequest && !j.Quick {
			j.Picked = append(j.Picked, r.Name)
		}
	}
	for _, name := range j.Routes {
		if !slices.Contains(all, name) {
			return fmt.Errorf("there is no route %q; choose from %s", name, strings.Join(all, ", "))
		}
		if !slices.Contains(j.Picked, name) {
			j.Picked = append(j.Picked, name)
		}
	}
	return nil
}

// Runs reports whether the route is among those that are reported.
func (j *Job[A]) Runs(name string) bool { return slices.Contains(j.Picked, name) }

// route panics if the problem has no such route.
func (j *Job[A]) route(name string) Route[A] {
	return j.routes[slices.IndexFunc(j.routes, func(r Route[A]) bool { return r.Name == name })]
}

// Answer runs a route of the problem, or waits for it if it has started.
func (j *Job[A]) Answer(ctx context.Context, name string, f machine.Format) (A, error) {
	return j.start(ctx, name, f)()
}

func (j *Job[A]) start(ctx context.Context, name string, f machine.Format) (wait func() (A, error)) {
	j.runs.Lock()
	defer j.runs.Unlock()
	key := runKey{name, f}
	if j.runs.waits[key] == nil {
		run := j.route(name).Run
		j.runs.waits[key] = parallel.Start(ctx, func() (A, error) { return run(ctx, f) })
	}
	return j.runs.waits[key]
}

// fresh returns the job for use under another context. It keeps the answers of the
// attempts, and forgets the runs that the old context may have cut short.
func (j *Job[A]) fresh(answers map[runKey]func() (A, error)) *Job[A] {
	next := *j
	next.runs = &runs[A]{waits: answers}
	return &next
}
