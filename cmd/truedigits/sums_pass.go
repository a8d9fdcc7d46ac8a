package main

// The one pass over the rows of some files.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/cmd/truedigits/internal/sumsfile"
	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify"
)

const (
	// blockRows is enough that adding a block's sums to the rest takes little of its time.
	blockRows = 4096
	// mostBlocks bounds those that are summed at once. Each can keep several cores busy.
	mostBlocks = 4
)

func refuseExactSums(c *call) error {
	return c.flags.refuse("does not apply to one pass, which sums the float64 values", "exact-input")
}

// sumFiles returns the sums of all the files, each of which has rows or saved sums.
func (a *audit) sumFiles(ctx context.Context, c *call, paths []string) (*sumsfile.File, error) {
	if err := refuseExactSums(c); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(paths, func(path string) bool { return !sumsfile.Is(path) }) {
		reading := slices.Concat(selectionFlags, flagNames(c.flags.group(groupDetection)))
		if err := c.flags.refuse("is about rows, and these are sums; give it when they are summed", reading...); err != nil {
			return nil, err
		}
	}
	var merger sumsfile.Merger
	for _, path := range paths {
		part, err := a.sumFile(ctx, c, path)
		if err != nil {
			return nil, err
		}
		if err := merger.Add(inputName(path), part); err != nil {
			return nil, err
		}
	}
	return merger.Whole()
}

func (a *audit) sumFile(ctx context.Context, c *call, path string) (*sumsfile.File, error) {
	if !sumsfile.Is(path) {
		return a.sumRows(ctx, c, path, func(int) bool { return true })
	}
	announceReading(c, path)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	file, err := sumsfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, ctx.Err()
}

// sumRows sums those blocks of a file that it takes, while it reads the next.
func (a *audit) sumRows(ctx context.Context, c *call, path string, takes func(block int) bool) (*sumsfile.File, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		file   sumsfile.File
		adding sync.Mutex
		work   parallel.Group
		blocks int
	)
	add := func(block *matfile.Table) error {
		var targets mat.Matrix
		if block.Target != nil {
			targets = a.targets(block)
		}
		part, err := verify.SumRows(ctx, a.data(block), targets)
		if err != nil {
			return err
		}
		adding.Lock()
		defer adding.Unlock()
		return file.Sums.Add(part)
	}
	workers := min(runtime.GOMAXPROCS(0), mostBlocks)
	work.SetLimit(workers)
	announceReading(c, path)
	account, err := matfile.ReadBlocks(ctx, path, a.summing(), blockRows, func(block *matfile.Table) error {
		if blocks == 0 {
			if err := a.checkPassMemory(block, workers); err != nil {
				return err
			}
		}
		if takes(blocks) {
			work.Go(func() error {
				if err := add(block); err != nil {
					stop(fmt.Errorf("%s: %w", inputName(path), err))
				}
				return nil
			})
		}
		blocks++
		return ctx.Err()
	})
	work.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	a.noteReading(c, path, account)
	file.Sources = []sumsfile.Source{{Name: filepath.Base(inputName(path)), SHA256: account.SHA256}}
	return &file, nil
}

// summing returns the options that a file is read with for its sums.
func (a *audit) summing() matfile.Options {
	o := a.reading
	o.AllowComplex, o.AllowBatch = false, false
	return o
}

// checkPassMemory allows for each worker's block and products, in their exact form.
func (a *audit) checkPassMemory(block *matfile.Table, workers int) error {
	const entryBytes, sumBytes = 60, 100
	rows, cols := block.Dims()
	bytes := float64(workers) * float64(cols) * (entryBytes*float64(rows) + sumBytes*float64(cols))
	return a.reading.Limits.Memory.Check(fmt.Sprintf("one pass over %d columns", cols), bytes)
}

// noteReading keeps how the first file was read, and the warnings of all.
func (a *audit) noteReading(c *call, path string, account *matfile.Table) {
	if a.input.Read == "" {
		a.input.Read = account.Echo
	}
	for _, warning := range account.Warnings {
		if len(c.arguments) > 1 {
			warning = inputName(path) + ": " + warning
		}
		a.warn("%s", warning)
	}
}
