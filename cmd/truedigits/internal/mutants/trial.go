package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A mutant that makes its tests run this many times as long, and for a second
// more, has sent them into a loop. That counts as caught.
const hangFactor = 10

// survivorsOf returns the mutants whose tests still pass.
func survivorsOf(ctx context.Context, mutants []mutant) (survivors []mutant, err error) {
	scratch, err := os.MkdirTemp("", "mutants")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	t := trial{scratch: scratch, programs: map[string]string{}, limits: map[tests]time.Duration{}}
	if err := t.weave(mutants); err != nil {
		return nil, err
	}
	for number, m := range mutants {
		caught, err := t.try(ctx, number, m)
		if err != nil {
			return nil, err
		}
		if !caught {
			survivors = append(survivors, m)
		}
	}
	return survivors, nil
}

// A trial builds and runs the tests of one list.
type trial struct {
	scratch string
	// woven has the text of each file with its mutants woven in, and alone the edit
	// of each mutant that could not be.
	woven map[string]string
	alone map[int]edit
	// programs has the test program, with the woven files, of each package's folder.
	programs map[string]string
	limits   map[tests]time.Duration
}

func (t *trial) weave(mutants []mutant) error {
	t.woven, t.alone = map[string]string{}, map[int]edit{}
	weavings := map[string]*weaving{}
	for number, m := range mutants {
		e, err := m.locate()
		if err == nil && weavings[m.file] == nil {
			weavings[m.file], err = newWeaving(e.source)
		}
		if err != nil {
			return err
		}
		if !weavings[m.file].add(number, e, m.place) {
			t.alone[number] = e
		}
	}
	for file, w := range weavings {
		t.woven[file] = w.String()
	}
	return nil
}

// try reports whether a mutant makes its tests fail.
func (t *trial) try(ctx context.Context, number int, m mutant) (caught bool, err error) {
	if err := t.prepare(ctx, m.tests); err != nil {
		return false, err
	}
	program := t.programs[m.tests.folder]
	if e, alone := t.alone[number]; alone {
		program, err = t.build(ctx, m.tests.folder, map[string]string{m.file: e.within(0, len(e.source))})
		if err != nil {
			return false, fmt.Errorf("%s: %w", m.place, err)
		}
	}
	_, err = m.tests.run(ctx, program, strconv.Itoa(number), t.limits[m.tests])
	if _, failed := errors.AsType[*exec.ExitError](err); failed && ctx.Err() == nil {
		return true, nil
	}
	return false, err
}

// prepare builds some tests, and checks that they exist and pass with no mutant.
func (t *trial) prepare(ctx context.Context, which tests) (err error) {
	if t.limits[which] > 0 {
		return nil
	}
	if t.programs[which.folder] == "" {
		if t.programs[which.folder], err = t.build(ctx, which.folder, t.woven); err != nil {
			return err
		}
	}
	start := time.Now()
	said, err := which.run(ctx, t.programs[which.folder], "", 0)
	if err != nil || strings.Contains(said, "no tests to run") {
		return fmt.Errorf("the tests %q must pass with no mutant, but said:\n%s", which.pattern, said)
	}
	t.limits[which] = hangFactor*time.Since(start) + time.Second
	return nil
}

// build compiles a package's tests with some files replaced, and returns the program.
func (t *trial) build(ctx context.Context, folder string, replaced map[string]string) (program string, err error) {
	place, err := os.MkdirTemp(t.scratch, "")
	if err != nil {
		return "", err
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for file, text := range replaced {
		overlay.Replace[file] = filepath.Join(place, fmt.Sprint(len(overlay.Replace), filepath.Base(file)))
		err = errors.Join(err, os.WriteFile(overlay.Replace[file], []byte(text), 0o666))
	}
	overlayPath := filepath.Join(place, "overlay.json")
	overlayText, _ := json.Marshal(overlay) // a map of strings cannot fail
	if err = errors.Join(err, os.WriteFile(overlayPath, overlayText, 0o666)); err != nil {
		return "", err
	}
	program = filepath.Join(place, "test.exe")
	cmd := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-overlay", overlayPath, "-o", program, ".")
	cmd.Dir = folder
	if said, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("a mutant does not compile: %w\n%s", err, said)
	}
	return program, nil
}

// run runs the tests as far as the first failure. A limit of 0 is none.
func (which tests) run(ctx context.Context, program, mutant string, limit time.Duration) (said string, err error) {
	flags := []string{"-test.run", which.pattern, "-test.failfast", "-test.timeout", limit.String()}
	cmd := exec.CommandContext(ctx, program, flags...)
	cmd.Dir = which.folder
	cmd.Env = append(os.Environ(), switchVariable+"="+mutant)
	output, err := cmd.CombinedOutput()
	return string(output), err
}
