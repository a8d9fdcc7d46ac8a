package matfile

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
)

const (
	bufferSize  = 1 << 18
	unknownSize = -1
)

// source is an open input, unpacked if it was compressed.
type source struct {
	*bufio.Reader
	file         *os.File          // nil unless the input is a regular file
	held         *io.SectionReader // a stream that randomAccess has read
	size         int64             // of what Reader yields, or unknownSize
	compression  string
	stored       *storedBytes
	storedBuffer *bufio.Reader // what was read ahead from stored
}

// storedBytes reads the input as it is stored, and stops when the context ends.
type storedBytes struct {
	ctx    context.Context
	r      io.Reader
	blocks bool // a read may wait for ever
	spare  []byte
	hash   hash.Hash // of what was read; nil for a regular file, which is hashed apart
	count  int64
	size   int64
	err    error
}

func (s *storedBytes) Read(p []byte) (n int, err error) {
	if s.err != nil {
		return 0, s.err
	}
	if s.err = s.ctx.Err(); s.err != nil {
		return 0, s.err
	}
	if s.blocks {
		n, s.err = s.readOrGiveUp(p)
	} else {
		n, s.err = s.r.Read(p)
	}
	if s.hash != nil {
		s.hash.Write(p[:n])
	}
	s.count += int64(n)
	return n, s.err
}

// readOrGiveUp reads through a buffer of its own, which an abandoned read may go on using.
func (s *storedBytes) readOrGiveUp(p []byte) (int, error) {
	if s.spare == nil {
		s.spare = make([]byte, bufferSize)
	}
	buf := s.spare[:min(len(p), len(s.spare))]
	n, err := unlessCancelled(s.ctx, func() (int, error) { return s.r.Read(buf) })
	return copy(p, buf[:n]), err
}

// unlessCancelled returns the result of a call that may block, or the context's error if that comes first.
func unlessCancelled[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var result, zero T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

// cancellable stops a reader when the context ends.
type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

func openFile(ctx context.Context, path string) (*os.File, error) {
	// A named pipe waits for its writer.
	f, err := unlessCancelled(ctx, func() (*os.File, error) { return os.Open(path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("no such file; check the name and the folder")
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot open it: %w", e.Err)
	}
	return f, err
}

func newSource(ctx context.Context, r io.Reader) (*source, error) {
	s := &source{size: unknownSize}
	if f, ok := r.(*os.File); ok {
		info, err := f.Stat()
		if err == nil && info.IsDir() {
			return nil, errors.New("it is a folder; name a file in it")
		}
		if at, _ := f.Seek(0, io.SeekCurrent); err == nil && info.Mode().IsRegular() && info.Size() > 0 && at == 0 {
			s.file, s.size = f, info.Size()
		}
	}
	s.stored = &storedBytes{ctx: ctx, r: r, blocks: s.file == nil, size: s.size}
	if s.file == nil {
		s.stored.hash = sha256.New()
	}
	s.storedBuffer = bufio.NewReaderSize(s.stored, bufferSize)
	s.Reader = s.storedBuffer

	var unpacked io.Reader
	switch head, _ := s.Peek(10); {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		z, err := gzip.NewReader(s.Reader)
		if err != nil {
			return nil, damaged("gzip data", err)
		}
		z.Multistream(false)
		unpacked, s.compression = paddedGzip{z, s.Reader}, "gzip"
	case bytes.HasPrefix(head, []byte("BZh")) && bytes.HasSuffix(head, []byte("1AY&SY")):
		unpacked, s.compression = bzip2.NewReader(s.Reader), "bzip2"
	default:
		return s, nil
	}
	s.file, s.size = nil, unknownSize
	s.Reader = bufio.NewReaderSize(cancellable{ctx, &unpacker{r: unpacked, name: s.compression}}, bufferSize)
	return s, nil
}

// paddedGzip reads gzip members one after the other, past the zeros that tapes and tar pad them with.
type paddedGzip struct {
	member *gzip.Reader
	in     *bufio.Reader
}

func (z paddedGzip) Read(p []byte) (int, error) {
	for {
		n, err := z.member.Read(p)
		if err != io.EOF {
			return n, err
		}
		if n > 0 {
			return n, nil
		}
		for next := byte(0); next == 0; {
			if next, err = z.in.ReadByte(); err != nil {
				return 0, err
			}
		}
		if err := errors.Join(z.in.UnreadByte(), z.member.Reset(z.in)); err != nil {
			return 0, err
		}
		z.member.Multistream(false)
	}
}

// unpacker words the errors of a decompressor, and repeats the first so that none is lost.
type unpacker struct {
	r    io.Reader
	name string
	err  error
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if u.err == nil {
		if n, u.err = u.r.Read(p); u.err != nil && u.err != io.EOF {
			u.err = damaged(u.name+" data", u.err)
		}
	}
	return n, u.err
}

// damagedError says that a file does not keep to its own format.
type damagedError struct {
	what  string
	cause error
}

func (e damagedError) Error() string {
	if e.cause == io.EOF || e.cause == io.ErrUnexpectedEOF {
		return fmt.Sprintf("the file is truncated: it ends inside the %s; copy or save it again", e.what)
	}
	return fmt.Sprintf("damaged %s (%v); copy or save the file again", e.what, e.cause)
}

// damaged words an error met while reading what, unless it is nil or worded already.
func damaged(what string, cause error) error {
	if _, worded := errors.AsType[damagedError](cause); worded || cause == nil {
		return cause
	}
	return damagedError{what, cause}
}

// recoverAsDamage is deferred around a library that meets some damaged files with a panic.
func recoverAsDamage(what string, err *error) {
	if p := recover(); p != nil {
		*err = damagedError{what, errors.New(shorten(fmt.Sprint(p)))}
	}
}

// fraction returns how much of the input has been read, or 0 if its size is unknown.
func (s *source) fraction() float64 {
	return max(0, float64(max(0, s.stored.count-int64(s.storedBuffer.Buffered())))/float64(s.stored.size))
}

// randomAccess returns the whole input for the formats that need to seek. A stream is held in memory.
func (s *source) randomAccess(limits Limits) (*io.SectionReader, error) {
	if s.file != nil {
		return io.NewSectionReader(s.file, 0, s.size), nil
	}
	if s.held != nil {
		return s.held, nil
	}
	var held bytes.Buffer
	for {
		if _, err := io.CopyN(&held, s, bufferSize); err == io.EOF {
			s.held = io.NewSectionReader(bytes.NewReader(held.Bytes()), 0, int64(held.Len()))
			return s.held, nil
		} else if err != nil {
			return nil, err
		}
		if held.Len() > 16*limits.Entries+1<<20 {
			return nil, limits.tooManyEntries()
		}
		if held.Available() < 2*bufferSize {
			if err := limits.Memory.Check("holding the stream", 2*float64(held.Len())); err != nil {
				return nil, err
			}
		}
	}
}

// startDigest returns a function to call when the numbers have been read. It reads to the end, which also verifies
// a checksum, and returns the SHA-256 of the stored bytes. A regular file is hashed meanwhile, on another core.
func (s *source) startDigest() func() (string, error) {
	digest, hashed := s.stored.hash, make(chan error, 1)
	if digest == nil {
		digest = sha256.New()
		whole := io.NewSectionReader(s.stored.r.(*os.File), 0, s.stored.size)
		go func() {
			_, err := io.Copy(digest, cancellable{s.stored.ctx, whole})
			hashed <- err
		}()
	} else {
		hashed <- nil
	}
	return func() (string, error) {
		if s.file == nil {
			for _, rest := range []io.Reader{s.Reader, s.stored} {
				if _, err := io.Copy(io.Discard, rest); err != nil {
					return "", err
				}
			}
		}
		if err := <-hashed; err != nil {
			return "", err
		}
		return hex.EncodeToString(digest.Sum(nil)), nil
	}
}
