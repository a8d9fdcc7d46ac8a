package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A peer is a program that times itself.
type peer interface {
	// prepare makes the program ready, and returns the start of its command line.
	prepare(ctx context.Context) ([]string, error)
}

// missingError lists the Debian packages that a peer needs, of which some are not installed.
type missingError string

func (packages missingError) Error() string { return "`apt-get install " + string(packages) + "`" }

var (
	eigenQD   = compiled{"eigen_qd", "g++ libeigen3-dev libqd-dev", "-lqd"}
	eigenMPFR = compiled{"eigen_mpfr", "g++ libeigen3-dev libmpfrc++-dev", "-lmpfr -lgmp"}
	arb       = compiled{"arb", "g++ libflint-arb-dev", "-lflint-arb -lflint -lmpfr -lgmp"}
	mpmath    = script{"mpmath_svd.py", "python3-mpmath python3-gmpy2", "mpmath, gmpy2"}
)

// compiled is a peer in C++.
type compiled struct{ name, packages, libraries string }

// Contraction would spoil QD's error-free transformations; it calls FMA itself where that is safe.
var compilerFlags = strings.Fields("-std=c++17 -O3 -march=native -ffp-contract=off -DNDEBUG -Wall -Wextra -isystem /usr/include/eigen3")

func (c compiled) prepare(ctx context.Context) ([]string, error) {
	source, binary := filepath.Join(peerFolder, c.name+".cpp"), filepath.Join(buildFolder, c.name)
	if _, err := os.Stat(source); err != nil {
		return nil, err
	}
	compiler := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "g++", slices.Concat(compilerFlags, []string{source}, args)...)
		cmd.Env = append(os.Environ(), "LC_ALL=C")
		return cmd
	}
	// The preprocessed source, with its macros, changes with any header, the compiler or the processor.
	stamp := sha256.New()
	fmt.Fprintln(stamp, compilerFlags, c.libraries)
	preprocess := compiler("-E", "-P", "-dD")
	preprocess.Stdout = stamp
	if err := run(preprocess); err != nil {
		if errors.Is(err, exec.ErrNotFound) || strings.Contains(err.Error(), "No such file") {
			err = missingError(c.packages)
		}
		return nil, err
	}
	return []string{binary}, refresh(binary, stamp.Sum(nil), func() error {
		fmt.Fprintln(os.Stderr, "compiling", source)
		build := compiler(append([]string{"-o", binary}, strings.Fields(c.libraries)...)...)
		build.Stderr = os.Stderr
		return build.Run()
	})
}

// script is a peer in Python.
type script struct{ file, packages, modules string }

func (s script) prepare(ctx context.Context) ([]string, error) {
	const python = "/usr/bin/python3" // the one that sees Debian's packages
	if exec.CommandContext(ctx, python, "-c", "import "+s.modules).Run() != nil {
		return nil, missingError(s.packages)
	}
	return []string{python, filepath.Join(peerFolder, s.file)}, nil
}

// refresh calls create unless path exists and was made under the same stamp.
func refresh(path string, stamp []byte, create func() error) error {
	stampPath := path + ".stamp"
	old, _ := os.ReadFile(stampPath)
	if _, err := os.Stat(path); err == nil && slices.Equal(old, stamp) {
		return nil
	}
	if err := os.WriteFile(stampPath, nil, 0o666); err != nil { // so that a half-made file is stale
		return err
	}
	if err := create(); err != nil {
		return err
	}
	return os.WriteFile(stampPath, stamp, 0o666)
}
