package study

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify"
)

// Store keeps the finished cells of one plan. Its methods may be called from several
// goroutines, for different cells.
type Store interface {
	// Load returns the JSON that was saved for a cell, or nil if it is missing or damaged.
	Load(cell string) []byte
	// Save keeps a cell's JSON, whole or not at all. The name is safe as a file's.
	Save(cell string, data []byte) error
}

// Options say how to run a plan. None of them changes a number.
type Options struct {
	// Store, if not nil, is asked for each cell before it is computed, and given it after.
	Store Store
	// Jobs is how many cells are computed at once; 0 means 1. Memory grows with it.
	Jobs int
	// Progress, if not nil, is told the cell under way and an estimate of the fraction
	// of this run's work that is done. It may be called from several goroutines.
	Progress func(stage string, done float64)
}

// Run computes the cells that the store lacks, and gathers all of them. If some cannot
// be proved, it returns findings without those, and an error that wraps [verify.ErrNotProved].
func (p *Plan) Run(ctx context.Context, o Options) (*Findings, error) {
	d := p.design(p.settings, p.data)
	cells := d.cells()
	err := complete(ctx, cells, o)
	if err != nil && !errors.Is(err, verify.ErrNotProved) {
		return nil, err
	}
	f := &Findings{Settings: p.Settings(), Cells: len(cells), Reference: verify.Proof{Certified: err == nil}}
	f.Header = verify.Header{Schema: verify.Schema, Audit: "study", Precision: cmp.Or(p.settings.Precision, verify.Float64), TrustDigits: trustDigits}
	if err != nil {
		f.Reference.Reason = err.Error()
	}
	for _, c := range cells {
		if proved := c.outcomes[c.seed]; proved.Digits > 0 {
			f.Reference.Digits = min(cmp.Or(f.Reference.Digits, proved.Digits), proved.Digits)
			f.Reference.Bits = max(f.Reference.Bits, proved.Bits)
		}
	}
	d.conclude(f)
	return f, err
}

// RunShard puts one of several shares of the cells into the store, for Run to gather.
// Shards count from 0, and have about equal work. It returns how many cells the share has.
func (p *Plan) RunShard(ctx context.Context, shard, shards int, o Options) (cells int, err error) {
	if shard < 0 || shard >= shards {
		return 0, fmt.Errorf("there is no shard %d of %d; they count from 0", shard, shards)
	}
	if o.Store == nil {
		return 0, errors.New("a shard needs a store for its cells")
	}
	mine := share(p.design(p.settings, p.data).cells(), shard, shards)
	return len(mine), complete(ctx, mine, o)
}

// complete fills in the outcomes of the cells. One that is not proved does not stop the others.
func complete(ctx context.Context, cells []cell, o Options) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	work := meter{report: o.Progress}
	var missing []cell
	for _, c := range cells {
		if ctx.Err() == nil && !c.load(o.Store) {
			missing, work.total = append(missing, c), work.total+float64(c.cost)
		}
	}
	unproved := make([]error, len(missing))
	running := parallel.Group{OnPanic: func() { stop(nil) }}
	running.SetLimit(max(o.Jobs, 1))
	for i, c := range missing {
		running.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			progress := work.follow(fmt.Sprintf("%d/%d %v", len(cells)-len(missing)+i+1, len(cells), c), c.cost)
			if err := c.compute(ctx, o.Store, progress); errors.Is(err, verify.ErrNotProved) {
				unproved[i] = err
			} else if err != nil {
				stop(err)
			}
			progress("", 1)
			return nil
		})
	}
	_ = running.Wait() // the context's cause says more
	return cmp.Or(context.Cause(ctx), cmp.Or(unproved...))
}

func (c cell) load(store Store) bool {
	var stored outcome
	if store == nil || json.Unmarshal(store.Load(c.String()), &stored) != nil || stored.Digits <= 0 {
		return false
	}
	c.outcomes[c.seed] = stored
	return true
}

func (c cell) compute(ctx context.Context, store Store, progress func(string, float64)) error {
	result, err := c.measure(ctx, uint64(c.seed), verify.Options{Progress: progress})
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return fmt.Errorf("cell %v: %w", c, err)
	}
	if c.outcomes[c.seed] = result; store == nil {
		return nil
	}
	data, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return store.Save(c.String(), data)
}

// meter adds up the progress of cells that run side by side.
type meter struct {
	report      func(string, float64)
	mutex       sync.Mutex
	done, total float64
}

// follow returns the function to which a cell reports its own progress.
func (m *meter) follow(stage string, cost int64) func(string, float64) {
	reached := 0.0
	return func(_ string, fraction float64) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		fraction = max(fraction, reached)
		m.done, reached = m.done+(fraction-reached)*float64(cost), fraction
		if m.report != nil {
			m.report(stage, min(m.done/m.total, 1))
		}
	}
}
