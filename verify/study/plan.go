package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/truedigits/truedigits/verify"
)

// Plan is a study that is ready to run.
type Plan struct {
	settings Settings
	data     *Data
	design   func(Settings, *Data) design
}

// New checks the settings and plans the study. data is nil except for mnist, which
// needs them, and for a sweep that is not to generate its own.
func New(s Settings, data *Data) (*Plan, error) {
	d, err := definitionOf(s.Name)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(d.checkTaken(s, data), data.check()); err != nil {
		return nil, err
	}
	if data != nil && s.N == 0 && s.Name == "sweep" {
		s.N = min(d.withDefaults(s).N, max(data.rows()/2, 1))
	}
	s = d.withDefaults(s)
	if err := s.check(data); err != nil {
		return nil, err
	}
	if d.prepare != nil {
		if data, err = d.prepare(&s, data); err != nil {
			return nil, err
		}
	}
	if data != nil {
		s.DataSHA256 = data.fingerprint()
	}
	return &Plan{s, data, d.design}, nil
}

// Settings returns the settings with their defaults filled in. Plans with equal
// settings have the same cells.
func (p *Plan) Settings() Settings {
	s := p.settings
	s.M, s.D, s.Features = slices.Clone(s.M), slices.Clone(s.D), slices.Clone(s.Features)
	return s
}

// design is the trials of a study, and what to conclude once they have run.
type design struct {
	trials   []*trial
	conclude func(*Findings)
}

// trial is one experiment in one case, repeated over seeds.
type trial struct {
	Case
	// name is unique within the study, and safe as a file's name.
	name  string
	seeds int
	// cost is a guess at the microseconds that one seed takes. It is a whole number, so
	// that every machine shares the cells out alike.
	cost    int64
	measure func(context.Context, uint64, verify.Options) (outcome, error)
	// x is the trial's place in a table of summaries, and along has the places of
	// the entries of its curves.
	x     float64
	along []float64
	// outcomes has an entry for each seed, which is empty until its cell is proved.
	outcomes []outcome
}

// cell is one seed of a trial.
type cell struct {
	*trial
	seed int
}

func (c cell) String() string { return fmt.Sprintf("%s-seed%d", c.name, c.seed) }

// cells lists the cells, dearest first.
func (d design) cells() []cell {
	var cells []cell
	for _, t := range d.trials {
		t.outcomes = make([]outcome, t.seeds)
		for seed := range t.seeds {
			cells = append(cells, cell{t, seed})
		}
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(b.cost, a.cost) })
	return cells
}

// share returns the cells of one shard. Each cell goes, dearest first, to the shard
// that has the least to do so far.
func share(cells []cell, shard, shards int) []cell {
	var mine []cell
	loads := make([]int64, min(shards, len(cells)))
	for _, c := range cells {
		lightest := slices.Index(loads, slices.Min(loads))
		if loads[lightest] += c.cost; lightest == shard {
			mine = append(mine, c)
		}
	}
	return mine
}

// spectrumCost guesses the microseconds that a proved spectrum of an n×m matrix takes.
func spectrumCost(n, m int) int64 {
	short, long := int64(min(n, m)), int64(max(n, m))
	return 10_000 + short*short*short/70 + 4*short*short + short*long*(short+200)/5000
}

// pathCost adds the microseconds of scoring a path at some times on some test rows.
func pathCost(n, m, testRows, times int) int64 {
	return spectrumCost(n, m) + int64(n+testRows)*int64(m)*int64(times+50)/200
}
