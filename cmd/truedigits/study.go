package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/cmd/truedigits/internal/studydir"
	"github.com/truedigits/truedigits/verify"
	"github.com/truedigits/truedigits/verify/study"
)

func studyCommand() command {
	return command{
		name: "study", usage: "[NAME] [flags]", summary: "repeat the papers' experiments, or sweep across m ≈ n",
		about: "Repeats the experiments of Martin and of Ma, Wu and E with proved numbers, and says which of their claims hold. " +
			"At the papers' sizes a study takes minutes. Without a NAME it lists the studies.",
		lists: []helpList{studyHelp()},
		examples: []example{
			{"A first look, in seconds", "study martin --quick"},
			{"The paper's sizes, with figures; run it again to resume", "study deterioration --dir runs -o deterioration.html"},
			{"Your own grid", "study sweep --n 40 --m 30:50:5 --seeds 3 --format csv"},
			{"One of 4 shares, for a cluster; then gather without --shard", "study sweep --dir runs --shard 0/4"},
		},
		define: func(f *flagSet) action { return newStudyRun(f).run },
	}
}

func studyHelp() helpList {
	list := helpList{title: "Studies"}
	for _, d := range study.List() {
		list.items = append(list.items, helpItem{d.Name, d.Summary})
	}
	return list
}

// studyRun holds the flags of study. Of an audit it uses the reading and the reports.
type studyRun struct {
	audit
	settings     study.Settings
	widths, dims [][]int
	folder       string
	shard        shardFlag
	jobs         int
}

func newStudyRun(f *flagSet) *studyRun {
	r := &studyRun{jobs: min(runtime.GOMAXPROCS(0), 4)}
	s, flags := &r.settings, f.group("Size (by default the paper's)")
	flags.BoolVar(&s.Quick, "quick", false, "shrink the study to a run of seconds")
	flags.Var(valueOf(&s.Seeds, positiveCount), "seeds", "draw each random experiment `N` times")
	flags.Var(valueOf(&s.N, positiveCount), "n", "train on `N` samples")
	flags.Var(valueOf(&s.TestRows, positiveCount), "test-rows", "test on `N` samples, or all that the data have")
	flags.Var(listOf(&r.widths, parseCounts), "m", "sweep, mnist: the numbers of features, as a `LIST` such as 10,30:50:5 (FROM:TO:STEP)")
	flags.Var(listOf(&r.dims, parseCounts), "d", "the dimension of generated points; for sweep a `LIST` (default 10)")
	flags.Var(listOf(&s.Features, oneOf(append(featureKinds, "columns")...)), "features", "the `KINDS` of features, between commas: relu, indicator; in a sweep also tanh, fourier, or columns of --data")
	flags.Var(valueOf(&s.Function, oneOf(study.Functions()...)), "function", "the target `NAME` on generated points: "+strings.Join(study.Functions(), ", ")+" (default one)")
	flags.Var(valueOf(&s.Precision, oneOf(verify.Float64, verify.Float32)), "precision", "sweep: the `TYPE` that the routes work in, float64 or float32")

	flags = f.group("Long runs")
	flags.StringVar(&r.folder, "dir", "", "keep each finished cell in the folder `DIR`, and resume from it")
	flags.Var(parsedValue[bool]{target: new(bool), parse: r.shard.parse}, "shard", "compute only share `I/N` into --dir, with I from 0")
	flags.Var(parsedValue[int]{target: &r.jobs, parse: countUpTo(1024)}, "jobs", "compute `N` cells at once (default: the cores, up to 4)")

	f.group(groupInput).StringVar(&r.path, "data", "", "the `PATH` of your own file for sweep, or of the folder of IDX files for mnist")
	r.defineInput(f, auditSetup{target: matfile.NumberTarget, takesTest: true})
	f.group(groupInput).MarkHidden("exact-input")
	r.output.define(f)
	return r
}

// parseCounts reads N, FROM:TO or FROM:TO:STEP, with both ends included.
func parseCounts(text string) ([]int, error) {
	const most = 10_000
	parts, bounds := strings.Split(text, ":"), [3]int{0, 0, 1}
	if len(parts) > len(bounds) {
		return nil, errors.New("give a number, or FROM:TO:STEP")
	}
	for i, part := range parts {
		var err error
		if bounds[i], err = positiveCount(part); err != nil {
			return nil, fmt.Errorf("%w, or FROM:TO:STEP", err)
		}
	}
	from, to, step := bounds[0], bounds[min(len(parts)-1, 1)], bounds[2]
	if to < from || (to-from)/step >= most {
		return nil, fmt.Errorf("a range FROM:TO:STEP must run upwards, over at most %d values", most)
	}
	var counts []int
	for x := from; x <= to; x += step {
		counts = append(counts, x)
	}
	return counts, nil
}

func (r *studyRun) run(ctx context.Context, c *call) error {
	if len(c.words) == 1 {
		var page helpPage
		page.WriteString("Usage: " + program + " study NAME [--quick] [flags]\n")
		page.list(studyHelp())
		return c.print(ctx, page.String())
	}
	plan, err := r.plan(ctx, c)
	if err != nil {
		return err
	}
	options := study.Options{Jobs: r.jobs, Progress: c.progress.report}
	var folder *studydir.Folder
	if r.folder != "" {
		err := c.files.change(func() (err error) {
			folder, err = studydir.Open(r.folder, plan.Settings())
			return err
		})
		if err != nil {
			return err
		}
		options.Store = guardedFolder{folder, &c.files}
	}
	c.progress.begin("starting")
	if r.shard.count > 0 {
		cells, err := plan.RunShard(ctx, r.shard.index, r.shard.count, options)
		if errors.Is(err, verify.ErrNotProved) {
			return exitError{exitNotProved, err.Error()}
		} else if err == nil {
			c.say(fmt.Sprintf("shard %d/%d is done: %s; run without --shard to gather", r.shard.index, r.shard.count, r.tally(folder, cells)))
		}
		return err
	}
	findings, err := plan.Run(ctx, options)
	if findings == nil {
		return err
	}
	if folder != nil {
		c.say(r.tally(folder, findings.Cells))
	}
	r.input.Name = findings.Settings.Name
	return r.finish(ctx, c, findings, err)
}

// plan checks the command line, claims the files and reads the data.
func (r *studyRun) plan(ctx context.Context, c *call) (*study.Plan, error) {
	names := studyHelp().terms()
	name, err := c.oneArgument("a NAME (" + strings.Join(names, ", ") + ")")
	if err != nil {
		return nil, err
	}
	if r.settings.Name, err = oneOf(names...)(name); err != nil {
		return nil, unknownChoice("study", name, names)
	}
	r.settings.M, r.settings.D = slices.Concat(r.widths...), slices.Concat(r.dims...)
	if err := r.checkFlags(c); err != nil {
		return nil, err
	}
	data, err := r.readData(ctx, c)
	if err != nil {
		return nil, err
	}
	return study.New(r.settings, data)
}

func (r *studyRun) checkFlags(c *call) error {
	name := r.settings.Name
	switch {
	case r.shard.count > 0 && r.folder == "":
		return errors.New("--shard needs --dir DIR, a folder that all shards can reach")
	case name == "mnist" && r.path == "":
		return errors.New("the study mnist needs --data DIR, a folder with the four IDX files of MNIST; 'make mnist' in the source tree fetches them")
	case name != "mnist" && name != "sweep" && r.path != "":
		return fmt.Errorf("the study %s makes its own data; leave out --data", name)
	}
	var refused []string
	if name != "sweep" || r.path == "" {
		refused = slices.Concat([]string{"test"}, selectionFlags, flagNames(c.flags.group(groupDetection)))
	}
	if err := c.flags.refuse("is about the file of 'study sweep --data FILE'; leave it out", refused...); err != nil {
		return err
	}
	if err := c.flags.refuse("does not apply to study, which takes the float64 values", "exact-input"); err != nil || r.shard.count == 0 {
		return err
	}
	return c.flags.refuse("is for the run that gathers, because a shard writes no report; leave it out", "output", "figures", "figure-format")
}

func (r *studyRun) tally(folder *studydir.Folder, cells int) string {
	loaded, damaged := folder.Counts()
	text := fmt.Sprintf("%d of %d cells were in %s, %d computed", loaded, cells, r.folder, cells-loaded)
	if damaged > 0 {
		text += fmt.Sprintf(" (%d in place of damaged ones)", damaged)
	}
	return text
}

// guardedFolder makes an interrupted run finish the cell that it is writing.
type guardedFolder struct {
	*studydir.Folder
	files *fileClaims
}

func (g guardedFolder) Save(cell string, data []byte) error {
	return g.files.change(func() error { return g.Folder.Save(cell, data) })
}
