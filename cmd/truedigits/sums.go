package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/cmd/truedigits/internal/sumsfile"
)

func sumsCommand() command {
	return command{
		name: "sums", usage: "FILE... -o OUT.sums [flags]",
		summary: "save or merge the exact sums of tall data, for svd, pca and lstsq",
		about: "Reads the rows of the files once, and saves their exact sums XᵀX, Xᵀy, yᵀy and Σx, which svd, pca " +
			"and lstsq take in place of the data. A FILE may itself be saved sums. Merged in any order, they are " +
			"the same bits as those of one run; a missing or repeated shard is refused." + aboutFiles,
		examples: []example{
			{"Sum many files, with a target for lstsq", "sums 2024.csv 2025.csv --target price -o all.sums"},
			{"One of 4 shares, for a cluster; then give an audit all 4", "sums data.npy --shard 0/4 -o 0.sums"},
		},
		define: defineSums,
	}
}

// sumsRun holds the flags of sums.
type sumsRun struct {
	audit
	out   string
	shard shardFlag
}

func defineSums(f *flagSet) action {
	r := new(sumsRun)
	r.defineInput(f, auditSetup{target: matfile.NumberTarget, manyTargets: true})
	f.group(groupInput).MarkHidden("exact-input")
	f.group(groupInput).Lookup("target").Usage = "sum the columns `COLS` as targets for lstsq (default: none)"
	flags := f.group(groupOutput)
	flags.StringVarP(&r.out, "output", "o", "", "write the sums to `FILE`")
	flags.Var(parsedValue[bool]{target: new(bool), parse: r.shard.parse}, "shard", "sum only share `I/N`, with I from 0")
	return r.run
}

func (r *sumsRun) run(ctx context.Context, c *call) error {
	switch {
	case len(c.arguments) == 0:
		return fmt.Errorf("sums needs one FILE or more; see '%s sums --help'", program)
	case r.out == "":
		return errors.New("sums needs -o FILE, to write them to")
	}
	if !c.flags.given("target") {
		r.reading.TargetKind = matfile.NoTarget
	}
	if err := cmp.Or(c.claimInputs(c.arguments...), c.claimOutputs(r.out)); err != nil {
		return err
	}
	sum := r.sumFiles
	if r.shard.count > 0 {
		sum = r.sumShard
	}
	file, err := sum(ctx, c, c.arguments)
	if err != nil {
		return err
	}
	data, err := file.Encode()
	if err != nil {
		return err
	}
	if err := c.writeBytes(ctx, r.out, data); err != nil {
		return err
	}
	for _, warning := range r.warnings {
		c.warn(warning)
	}
	rows, _ := file.Sums.Dims()
	done := fmt.Sprintf("%s has the sums of %d rows", r.out, rows)
	if file.Shard != nil {
		done = fmt.Sprintf("shard %d/%d is done: %s", r.shard.index, r.shard.count, done)
	}
	c.say(done)
	return nil
}

// sumShard sums its share of the files. If there are fewer files than shards, it reads
// them all, and sums its share of their blocks.
func (r *sumsRun) sumShard(ctx context.Context, c *call, paths []string) (*sumsfile.File, error) {
	if err := refuseExactSums(c); err != nil {
		return nil, err
	}
	job := sha256.New()
	fmt.Fprintf(job, "%d %q\n", blockRows, slices.Sorted(slices.Values(readingNotes(c))))
	byBlocks := len(paths) < r.shard.count
	part := &sumsfile.File{Sources: []sumsfile.Source{}}
	for k, path := range slices.Sorted(slices.Values(paths)) {
		info, err := os.Stat(path)
		if path == "-" || sumsfile.Is(path) {
			return nil, fmt.Errorf("--shard shares out files of rows, and %s is none", inputName(path))
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		fmt.Fprintf(job, "%q %d\n", filepath.ToSlash(filepath.Clean(path)), info.Size())
		if !byBlocks && !r.shard.takes(k) {
			continue
		}
		// Each file starts its turns at another shard, so that short files are spread too.
		takes := func(block int) bool { return !byBlocks || r.shard.takes(k+block) }
		summed, err := r.sumRows(ctx, c, path, takes)
		if err != nil {
			return nil, err
		}
		if err := part.Sums.Add(&summed.Sums); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if byBlocks {
			fmt.Fprintln(job, summed.Digest())
		}
		if r.shard.takes(k) {
			part.Sources = append(part.Sources, summed.Sources...)
		}
	}
	part.Shard = &sumsfile.Shard{Index: r.shard.index, Count: r.shard.count, Job: fmt.Sprintf("%x", job.Sum(nil))}
	return part, nil
}
