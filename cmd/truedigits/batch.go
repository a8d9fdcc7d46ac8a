package main

// A 3-D array is a batch of matrices. An audit knows nothing of that: when it reads one, it is stopped and then
// run again for each matrix, with every file read once and cut to that matrix, and its findings collected.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

// batch is the state of a call whose FILE is one.
type batch struct {
	// count is the number of matrices, and index that of the one being audited, from 0.
	count, index int
	// whole is the audit that found the batch, and that reports it. It is nil under --matrix.
	whole *audit
	// collect takes the place of writing the reports while the matrices are audited.
	collect func(*audit, verify.Findings)

	// Each file is read once. The key of a table is its path and its array.
	tables map[[2]string]func() (*matfile.Table, error)
	arrays map[string]func() ([]matfile.Array, error)
}

// errBatch stops an audit that has found its FILE to be a batch.
var errBatch = errors.New("the input is a batch")

// collects says whether the call is the audit of one matrix among others.
func (c *call) collects() bool { return c.batch != nil && c.batch.collect != nil }

// matrixOf returns the matrix of FILE that is to be audited, or errBatch if all of them are.
func (a *audit) matrixOf(c *call, table *matfile.Table) (*matfile.Table, error) {
	switch {
	case c.collects():
		return c.batch.matrixOf(table, a.path)
	case table.Batch == 0:
		return table, c.flags.refuse("picks one matrix of a 3-D array, but "+inputName(a.path)+" holds none; "+
			"leave it out", "matrix")
	case a.matrix > table.Batch:
		return nil, fmt.Errorf("--matrix %d: %s has only %d matrices", a.matrix, inputName(a.path), table.Batch)
	case a.certificate.path != "":
		return nil, errors.New("--certificate needs a file with one matrix, not a 3-D array; save the matrix alone")
	}
	c.batch = &batch{
		count: table.Batch, index: a.matrix - 1,
		tables: map[[2]string]func() (*matfile.Table, error){},
		arrays: map[string]func() ([]matfile.Array, error){},
	}
	c.batch.tables[[2]string{a.path, a.reading.Var}] = func() (*matfile.Table, error) { return table, nil }
	if a.matrix > 0 {
		a.echo("matrix %d of %d", a.matrix, table.Batch)
		return c.batch.matrixOf(table, a.path)
	}
	if err := c.flags.refuse("is for one matrix, but the input is a batch; add --matrix N",
		"save-reference"); err != nil {
		return nil, err
	}
	c.batch.whole = a
	return nil, errBatch
}

// matrixOf returns what a file has for the matrix being audited. A plain matrix goes with all, as in NumPy.
func (b *batch) matrixOf(table *matfile.Table, path string) (*matfile.Table, error) {
	switch {
	case b == nil, table.Batch == 0:
		return table, nil
	case table.Batch != b.count:
		return nil, fmt.Errorf("%s has %d matrices, but the batch has %d; give as many, or one 2-D matrix for all",
			inputName(path), table.Batch, b.count)
	}
	return table.Item(b.index), nil
}

// partOf returns what an array of a result has for the matrix being audited. Only the times are shared by all.
func (b *batch) partOf(role string, array matfile.Array) (matfile.Array, error) {
	switch {
	case b == nil, role == "times" && len(array.Shape) < 2:
		return array, nil
	case len(array.Shape) == 0 || array.Shape[0] != b.count:
		return array, fmt.Errorf("--result: %s needs the %d matrices of the batch as its first axis, "+
			"as numpy.linalg returns it",
			describeArray(array), b.count)
	}
	return array.Item(b.index), nil
}

func (b *batch) readTable(ctx context.Context, path string, o matfile.Options) (*matfile.Table, error) {
	key := [2]string{path, o.Var}
	if b.tables[key] == nil {
		o.AllowBatch = true
		b.tables[key] = sync.OnceValues(func() (*matfile.Table, error) { return matfile.Read(ctx, path, o) })
	}
	return b.tables[key]()
}

// readArrays is matfile.ReadArrays, which reads a file only once for a batch.
func readArrays(ctx context.Context, c *call, path string, o matfile.Options) (arrays []matfile.Array, err error) {
	if c.batch == nil {
		return matfile.ReadArrays(ctx, path, o)
	}
	if c.batch.arrays[path] == nil {
		o.AllowBatch = true
		c.batch.arrays[path] = sync.OnceValues(func() ([]matfile.Array,
			error) {
			return matfile.ReadArrays(ctx, path, o)
		})
	}
	arrays, err = c.batch.arrays[path]()
	return slices.Clone(arrays), err
}

// run audits every matrix, and reports them together. A matrix that cannot be audited, such as a singular
// one for solve, costs no other its verdict.
func (b *batch) run(ctx context.Context, c *call) error {
	c.progress.begin("starting")
	var matrices []verify.BatchMatrix
	var head *verify.Header
	var failure error
	b.collect = func(a *audit, findings verify.Findings) {
		matrices = append(matrices, verify.BatchMatrixOf(b.index+1, findings))
		if head == nil {
			head = findings.Head()
			b.whole.input, b.whole.warnings = a.input, a.warnings
		}
	}
	for b.index = 0; b.index < b.count; b.index++ {
		c.progress.report(fmt.Sprintf("matrix %d of %d", b.index+1, b.count), float64(b.index)/float64(b.count))
		err := b.auditMatrix(ctx, c)
		if err == nil {
			continue
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		matrices = append(matrices, verify.BatchMatrix{Index: b.index + 1, Error: err.Error()})
		failure = cmp.Or(failure, fmt.Errorf("matrix %d of %d: %w", b.index+1, b.count, err))
	}
	b.collect = nil
	if head == nil {
		return failure
	}
	findings := verify.NewBatch(*head, matrices)
	var notProved error
	if !findings.Reference.Certified {
		notProved = fmt.Errorf("%w: %s", verify.ErrNotProved, findings.Reference.Reason)
	}
	err := b.whole.finish(ctx, c, findings, notProved)
	if exit, isGate := errors.AsType[exitError](err); failure != nil &&
		(err == nil || isGate && exit.status != exitGateFailed) {
		return failure
	}
	return err
}

// auditMatrix runs the command afresh and in silence, for the matrix with the batch's index.
func (b *batch) auditMatrix(ctx context.Context, c *call) error {
	one := newCall(c.words, io.Discard, io.Discard)
	one.batch = b
	return dispatch(ctx, one)
}
