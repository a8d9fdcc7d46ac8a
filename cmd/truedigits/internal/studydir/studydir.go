// Package studydir keeps the finished cells of a study in a folder, so that a run can
// be resumed, or shared among processes and machines.
//
// Version 1 of the folder is
//
//	study.json        {"version": 1, "settings": {...}}
//	cells/NAME.json   {"sha256": "...", "cell": {...}}
//
// A cell's checksum covers the settings, its name and its content, so a file that is
// cut short, altered, renamed or taken from another study counts as missing. Every file
// appears whole, by a rename or a link. There are no locks to go stale: two processes
// that compute one cell write the same thing.
package studydir

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/atomicfile"
)

const (
	version      = 1
	manifestName = "study.json"
	cellsName    = "cells"
	// maxFileBytes is far above the largest manifest or cell.
	maxFileBytes = 64 << 20
)

// Folder is an open folder. Its methods may be called from several goroutines.
type Folder struct {
	path string
	// settings is their JSON, with the keys in order and no spaces.
	settings        []byte
	loaded, damaged atomic.Int64
}

type manifest struct {
	Version  int            `json:"version"`
	Settings map[string]any `json:"settings"`
}

type cellFile struct {
	SHA256 string          `json:"sha256"`
	Cell   json.RawMessage `json:"cell"`
}

// Open opens the folder for a study with these settings, which must marshal to a JSON
// object. It makes the folder if need be, and refuses one that has other settings.
func Open(path string, settings any) (*Folder, error) {
	want := manifest{Version: version}
	if err := json.Unmarshal(marshal(settings), &want.Settings); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fmt.Errorf("cannot use %s as the study's folder: %w", path, errors.Unwrap(err))
	}
	manifestPath := filepath.Join(path, manifestName)
	text, err := readFile(manifestPath)
	if errors.Is(err, fs.ErrNotExist) {
		if err = create(manifestPath, marshal(want)); err == nil {
			text, err = readFile(manifestPath)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := checkManifest(manifestPath, text, want); err != nil {
		return nil, err
	}
	return &Folder{path: path, settings: marshal(want.Settings)}, os.MkdirAll(filepath.Join(path, cellsName), 0o777)
}

// marshal returns nil for what has no JSON.
func marshal(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// create writes a file unless it exists. Of several processes that try at once, one wins.
func create(path string, data []byte) error {
	draft := path + "." + rand.Text() + ".tmp"
	defer os.Remove(draft)
	if err := write(draft, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	// Some file systems have no links. There the checksums alone keep racing studies apart.
	return os.Rename(draft, path)
}

func write(path string, line []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "%s\n", line)
		return err
	})
}

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is not a file of a study; choose another folder", path)
	}
	return os.ReadFile(path)
}

func checkManifest(path string, text []byte, want manifest) error {
	var found manifest
	err := json.Unmarshal(text, &found)
	switch {
	case found.Version > version:
		return fmt.Errorf("%s has version %d, and this program reads up to %d; upgrade truedigits", path, found.Version, version)
	case err != nil || found.Version < 1 || found.Settings == nil:
		return fmt.Errorf("%s is damaged, or is not a study's; choose another folder, or delete that file to keep the cells that fit", path)
	}
	keys := slices.Concat([]string{"name"}, slices.Sorted(maps.Keys(want.Settings)), slices.Sorted(maps.Keys(found.Settings)))
	for _, key := range keys {
		if there, here := show(found.Settings[key]), show(want.Settings[key]); there != here {
			return fmt.Errorf("%s holds a study with other parameters: %.40s is %.80s there and %.80s here; repeat its parameters, which are in %s, or choose another folder",
				filepath.Dir(path), key, there, here, manifestName)
		}
	}
	return nil
}

func show(setting any) string {
	if setting == nil {
		return "not set"
	}
	return string(marshal(setting))
}

func (f *Folder) cellPath(name string) string { return filepath.Join(f.path, cellsName, name+".json") }

func (f *Folder) checksum(name string, cell []byte) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s", f.settings, name, cell))
	return hex.EncodeToString(sum[:])
}

// Load returns the JSON of a cell, or nil if it is missing or damaged.
func (f *Folder) Load(name string) []byte {
	text, err := readFile(f.cellPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var file cellFile
	if err != nil || json.Unmarshal(text, &file) != nil || file.SHA256 != f.checksum(name, file.Cell) {
		f.damaged.Add(1)
		return nil
	}
	f.loaded.Add(1)
	return file.Cell
}

// Save stores the JSON of a cell, whole or not at all.
func (f *Folder) Save(name string, cell []byte) error {
	line := fmt.Appendf(nil, `{"sha256":%q,"cell":%s}`, f.checksum(name, cell), cell)
	if err := write(f.cellPath(name), line); err != nil {
		return fmt.Errorf("%w; the finished cells are kept, so mend that and run again", err)
	}
	return nil
}

// Counts says how many cells Load has returned, and how many it found damaged.
func (f *Folder) Counts() (loaded, damaged int) { return int(f.loaded.Load()), int(f.damaged.Load()) }
