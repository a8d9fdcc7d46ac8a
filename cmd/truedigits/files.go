package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/atomicfile"
)

// fileClaims records the files that a call reads and writes, so that no output
// lands on an input or on another output, and nothing half made stays behind.
type fileClaims struct {
	inputs, outputs []string

	// changing is held while a temporary file may exist, and guards the rest.
	changing   sync.Mutex
	closed     bool
	newFolders []string
}

// claimInputs records files that will be read. Call it before claimOutputs.
func (c *call) claimInputs(paths ...string) error {
	for _, path := range paths {
		if path == "-" && slices.Contains(c.files.inputs, "-") {
			return errors.New("standard input (-) can be read only once; give a file for the other")
		}
		c.files.inputs = append(c.files.inputs, path)
	}
	return nil
}

// claimOutputs checks, before the work starts, that the files can be written.
func (c *call) claimOutputs(paths ...string) error {
	for _, path := range paths {
		for _, other := range c.files.outputs {
			if sameFile(path, other) {
				return fmt.Errorf("%s would be written twice; give each output its own name", path)
			}
		}
		if err := c.checkOutput(path); err != nil {
			return err
		}
		c.files.outputs = append(c.files.outputs, path)
	}
	return nil
}

func (c *call) checkOutput(path string) error {
	return c.files.change(func() error { return atomicfile.Check(path, c.files.inputs...) })
}

// claimFolder makes sure that a folder exists and takes files. One that it makes
// is removed again if the call leaves it empty.
func (c *call) claimFolder(path string) error {
	err := c.files.change(func() error {
		err := os.Mkdir(path, 0o777)
		if err == nil {
			c.files.newFolders = append(c.files.newFolders, path)
		}
		return err
	})
	switch folder, statErr := os.Stat(path); {
	case statErr == nil && folder.IsDir():
		return c.checkOutput(filepath.Join(path, "*"))
	case statErr == nil:
		return fmt.Errorf("%s is a file; name a folder", path)
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("cannot make the folder %s: the folder above it does not exist; create that first", path)
	}
	return err
}

// sameFile reports whether two names, which need not exist yet, lead to one file.
func sameFile(a, b string) bool {
	fileA, errA := os.Stat(a)
	fileB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(fileA, fileB)
	}
	folderA, nameA := filepath.Split(a)
	folderB, nameB := filepath.Split(b)
	if nameA != nameB {
		return false
	}
	fileA, errA = os.Stat(folderA + ".")
	fileB, errB = os.Stat(folderB + ".")
	return errA == nil && errB == nil && os.SameFile(fileA, fileB)
}

// writeFile gives path what write produces, whole or not at all. An interrupted
// call waits for write, whose writer then fails; so compute first, and only write here.
func (c *call) writeFile(ctx context.Context, path string, write func(io.Writer) error) error {
	store := func() error {
		return atomicfile.Write(path, func(w io.Writer) error { return write(stoppableWriter{ctx, w}) })
	}
	if file, err := os.Stat(path); path == "-" || err == nil && !file.Mode().IsRegular() {
		return store() // a pipe needs no temporary file, and may block for ever
	}
	return c.files.change(store)
}

// writeBytes is writeFile for data that is ready.
func (c *call) writeBytes(ctx context.Context, path string, data []byte) error {
	return c.writeFile(ctx, path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// change runs a step on the file system that the program must not exit in the middle of.
func (f *fileClaims) change(step func() error) error {
	f.changing.Lock()
	defer f.changing.Unlock()
	if f.closed {
		return context.Canceled
	}
	return step()
}

// close waits for the change under way and allows no more.
func (f *fileClaims) close() {
	f.changing.Lock()
	defer f.changing.Unlock()
	f.closed = true
	for _, folder := range f.newFolders {
		os.Remove(folder) // fails unless it is empty
	}
}

// stoppableWriter fails once its context is done.
type stoppableWriter struct {
	ctx context.Context
	to  io.Writer
}

func (w stoppableWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(data)
}
