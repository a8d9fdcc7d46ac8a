// Package atomicfile writes output files whole or not at all, and never over an input.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write gives path the bytes that write produces. If anything fails, path keeps what it held
// and no temporary file stays behind. A symbolic link is followed, and a file that is replaced
// keeps its permissions. "-" is standard output; it, devices and pipes cannot be replaced, and
// are written directly. An error from write itself stays visible to errors.Is.
func Write(path string, write func(io.Writer) error) error {
	if stream := standardStream(path); stream != nil {
		return failure(path, buffered(stream, write))
	}
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return failure(path, err)
	}
	if old != nil && (!old.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/")) {
		return failure(path, writeThrough(path, write))
	}
	return failure(path, replace(followLinks(path), old, write))
}

// Check refuses an output that is the same file as one of the inputs, under whatever name, or that
// plainly cannot be written. Call it before the work starts. The input "-" is standard input.
func Check(output string, inputs ...string) error {
	if standardStream(output) != nil {
		return nil
	}
	out, err := os.Stat(output)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return failure(output, probe(followLinks(output)))
	case err != nil:
		return failure(output, err)
	case out.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder; name a file in it", output)
	case !out.Mode().IsRegular() || strings.HasPrefix(output, "/dev/fd/"):
		return nil
	}
	for _, input := range inputs {
		in, err := os.Stat(input)
		if input == "-" {
			in, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(in, out) {
			return fmt.Errorf("will not write %s: it is the same file as the input %s; choose another name", output, input)
		}
	}
	return failure(output, probe(followLinks(output)))
}

// standardStream returns the open stream that path names, if any. Writing to the stream itself
// keeps the position and the append mode of a redirection.
func standardStream(path string) *os.File {
	switch path {
	case "-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
		return os.Stdout
	case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2":
		return os.Stderr
	}
	return nil
}

// followLinks returns the name that path leads to, which need not exist yet. Names are not cleaned,
// because ".." after a linked folder does not cancel it.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return path
}

// createBeside makes an empty file in the folder of path, so that a rename can move it there.
func createBeside(path string, mode fs.FileMode) (*os.File, error) {
	dir, _ := filepath.Split(path)
	return os.OpenFile(dir+".truedigits-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func probe(path string) error {
	temp, err := createBeside(path, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

func replace(path string, old fs.FileInfo, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		if mode = old.Mode().Perm(); mode&0o222 == 0 {
			return fs.ErrPermission
		}
	}
	temp, err := createBeside(path, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name()) // after the rename there is nothing left to remove
	defer temp.Close()
	if old != nil {
		_ = temp.Chmod(mode) // undoes the umask; some file systems have no modes
	}
	if err := buffered(temp, write); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	if err := temp.Close(); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

func writeThrough(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if err := buffered(f, write); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}

func buffered(f *os.File, write func(io.Writer) error) error {
	w := bufio.NewWriterSize(f, 1<<16)
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}

// failure words err for the user, who has not heard of the temporary file.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	switch e := err.(type) {
	case *fs.PathError:
		if e.Op == "open" && errors.Is(e, fs.ErrNotExist) {
			return fmt.Errorf("cannot write %s: its folder does not exist; create it first", path)
		}
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
