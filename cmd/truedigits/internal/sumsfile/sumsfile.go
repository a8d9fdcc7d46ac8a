// Package sumsfile stores exact sums with the files that they are of, and merges them so
// that no row is missed or counted twice. docs/tall.md specifies the format.
package sumsfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/truedigits/truedigits/verify"
)

const (
	magic   = "truedigits-sums "
	version = "1"
)

// File is what is stored.
type File struct {
	// Sources are the files whose rows were summed. Among the shards of a job each is listed once.
	Sources []Source `json:"sources"`
	// Shard is nil for sums that are whole.
	Shard *Shard      `json:"shard,omitempty"`
	Sums  verify.Sums `json:"-"`
}

// Source is one file of rows.
type Source struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Shard is one of the parts of a job.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Job is the same for just those shards that belong together.
	Job string `json:"job"`
}

// MostShards is far more than any scheduler takes.
const MostShards = 1 << 30

// Is reports whether the file at path has the name or the start of saved sums.
func Is(path string) bool {
	if filepath.Ext(path) == ".sums" {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a look would use up a pipe
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

func checksumLine(content []byte) []byte {
	return fmt.Appendf(nil, "sha256 %x\n", sha256.Sum256(content))
}

// Encode returns the bytes of the file.
func (f *File) Encode() ([]byte, error) {
	head, err := json.Marshal(f)
	if err != nil {
		return nil, err
	}
	body, err := f.Sums.MarshalText()
	if err != nil {
		return nil, err
	}
	content := fmt.Appendf(nil, "%s%s\n%s\n%s", magic, version, head, body)
	return append(content, checksumLine(content)...), nil
}

// Decode reads what Encode wrote, and refuses anything else.
func Decode(data []byte) (*File, error) {
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	found, isSums := bytes.CutPrefix(first, []byte(magic))
	if !isSums {
		return nil, errors.New("it is not a file of sums; 'truedigits sums' writes those")
	}
	if found = bytes.TrimSpace(found); string(found) != version {
		return nil, fmt.Errorf("the sums have the format %.20q, and this program reads %s; update it, or sum the rows again",
			found, version)
	}
	end := len(rest) - len(checksumLine(nil))
	if end < 0 || !bytes.HasSuffix(data, checksumLine(data[:len(first)+1+end])) {
		return nil, damaged(errors.New("the checksum does not match"))
	}
	head, body, _ := bytes.Cut(rest[:end], []byte("\n"))
	f := new(File)
	badSource := func(s Source) bool { return len(s.SHA256) != 2*sha256.Size }
	if json.Unmarshal(head, f) != nil || slices.ContainsFunc(f.Sources, badSource) {
		return nil, damaged(errors.New("the list of sources is not valid"))
	}
	if s := f.Shard; s != nil && (s.Index < 0 || s.Index >= s.Count || s.Count > MostShards) {
		return nil, damaged(fmt.Errorf("there is no shard %d/%d", s.Index, s.Count))
	}
	if err := f.Sums.UnmarshalText(body); err != nil {
		return nil, damaged(err)
	}
	return f, nil
}

func damaged(how error) error {
	return fmt.Errorf("the sums are damaged or cut short (%w); copy the file again, or sum its rows again", how)
}
