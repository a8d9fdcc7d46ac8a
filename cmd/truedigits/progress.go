package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const (
	// progressDelay is how long work lasts before a bar appears.
	progressDelay = 500 * time.Millisecond
	barSteps      = 1000
)

// progress shows a bar on a terminal. Its methods may be called from any goroutine.
type progress struct {
	out io.Writer

	// showing guards the bar. It is taken before the lock on the state, which drawing takes too.
	showing   sync.Mutex
	enabled   bool
	timer     *time.Timer
	container *mpb.Progress
	bar       *mpb.Bar

	state workState
}

func newProgress(out io.Writer) *progress {
	return &progress{out: out, enabled: takesControlCodes(out)}
}

// begin starts a piece of work with its own count from 0 to 1.
func (p *progress) begin(stage string) {
	p.state.restart(time.Now())
	p.report(stage, 0)
}

// report says which stage is under way, and what fraction of the work is done.
func (p *progress) report(stage string, done float64) {
	p.showing.Lock()
	defer p.showing.Unlock()
	if !p.enabled {
		return
	}
	done = p.state.advance(stage, done, time.Now())
	if p.bar != nil {
		p.bar.SetCurrent(int64(done * (barSteps - 1))) // a full bar would end itself
	}
	if p.timer == nil {
		p.timer = time.AfterFunc(progressDelay, p.show)
	}
}

func (p *progress) show() {
	p.showing.Lock()
	defer p.showing.Unlock()
	if p.timer == nil || p.bar != nil {
		return
	}
	p.container = mpb.New(mpb.WithOutput(p.out), mpb.WithRefreshRate(100*time.Millisecond))
	p.bar = p.container.AddBar(barSteps, mpb.BarWidth(22),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return p.state.describe(time.Now()) })))
	p.bar.SetCurrent(int64(p.state.fraction() * (barSteps - 1)))
}

// hide takes the bar off the screen until there is more to report.
func (p *progress) hide() {
	p.showing.Lock()
	defer p.showing.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.bar != nil {
		p.bar.Abort(true)
		p.container.Wait()
	}
	p.timer, p.container, p.bar = nil, nil, nil
}

// close hides the bar for good.
func (p *progress) close() {
	p.showing.Lock()
	p.enabled = false
	p.showing.Unlock()
	p.hide()
}

// workState is how far a piece of work has come.
type workState struct {
	mutex          sync.Mutex
	stage          string
	done           float64
	began, updated time.Time
}

func (s *workState) restart(now time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.done, s.began = 0, now
}

// advance returns the fraction done, which never falls.
func (s *workState) advance(stage string, done float64, now time.Time) float64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.stage = stage; s.began.IsZero() {
		s.began = now
	}
	if done > s.done {
		s.done, s.updated = min(done, 1), now
	}
	return s.done
}

func (s *workState) fraction() float64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.done
}

// describe gives the time left at the pace so far or, if that says nothing or
// has run out, the time spent.
func (s *workState) describe(now time.Time) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	spent := now.Sub(s.began)
	clock := roundSeconds(spent) + " so far"
	if s.done >= 0.02 {
		if left := time.Duration(float64(s.updated.Sub(s.began))/s.done) - spent; left > 0 {
			clock = "about " + roundSeconds(left) + " left"
		}
	}
	return fmt.Sprintf("%3.0f%%  %-16s  %s", 100*s.done, clock, printable(s.stage))
}

func roundSeconds(d time.Duration) string { return max(d.Round(time.Second), time.Second).String() }
