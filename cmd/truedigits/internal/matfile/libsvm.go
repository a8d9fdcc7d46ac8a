package matfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

var libsvmStart = regexp.MustCompile(`^\s*(?:[^\s:;]+\s+)?(?:qid:\d+\s+)?\d+:[^\s:,;]+(?:\s+\d+:|\s*$|\s+#)`)

// looksLikeLIBSVM says whether the first line with more than a label has the form "label index:value …".
func looksLikeLIBSVM(sample []line) bool {
	for _, l := range sample {
		if text := l.text[:min(len(l.text), 1000)]; !isComment(text) && (len(appendWords(nil, text)) > 1 || bytes.ContainsAny(text, ":,;")) {
			return libsvmStart.Match(text)
		}
	}
	return false
}

// libsvmReader reads the sparse text of LIBSVM and SVMlight.
type libsvmReader struct {
	*lineReader
	sparse     compressed
	labels     targetCells
	wantLabels bool
	largest    int // index
	hasZero    bool
}

func (l *lineReader) readLIBSVM() (*grid, error) {
	s := &libsvmReader{lineReader: l, sparse: compressed{starts: []int{0}}}
	s.wantLabels = l.TargetKind != NoTarget && (l.Target == "" || l.Target == "label")
	s.hasZero = l.ZeroBased == "yes"
	l.noteFormat("LIBSVM text")
	var words [][]byte
	for at, ok := l.next(); ok; at, ok = l.next() {
		text, _, _ := bytes.Cut(at.text, []byte("#"))
		if words = appendWords(words[:0], text); len(words) == 0 || isComment(at.text) {
			continue
		}
		if err := s.readRow(words); err != nil {
			return nil, at.errorf("%w", err)
		}
	}
	if l.err != nil {
		return nil, l.err
	}
	return s.finish()
}

// columns returns the width that the indices so far ask for.
func (s *libsvmReader) columns() int {
	if s.hasZero {
		return s.largest + 1
	}
	return s.largest
}

func (s *libsvmReader) readRow(words [][]byte) error {
	if bytes.IndexByte(words[0], ':') >= 0 {
		return fmt.Errorf("it begins with %s, not with a label; a line is LABEL INDEX:VALUE …", quote(words[0]))
	}
	if s.wantLabels {
		if bytes.IndexByte(words[0], ',') >= 0 {
			return fmt.Errorf("%s is several labels; keep one for each row", quote(words[0]))
		}
		if err := s.addTarget(&s.labels, words[0]); err != nil {
			return fmt.Errorf("label: %w", withRemedy(err, "correct it"))
		}
	}
	if err := s.reserve(&s.sparse.entries, len(words)-1, 0); err != nil {
		return err
	}
	first := len(s.sparse.indices)
	for _, word := range words[1:] {
		if err := s.readPair(word); err != nil {
			return err
		}
	}
	if index, ok := repeated(s.sparse.indices[first:]); ok {
		return fmt.Errorf("the index %d is given twice; remove one", index)
	}
	s.sparse.starts = append(s.sparse.starts, len(s.sparse.indices))
	if s.Features > 0 && s.columns() > s.Features {
		return fmt.Errorf("the indices reach %d, past the %s of the training file or of --libsvm-features; raise --libsvm-features", s.largest, counted(s.Features, "feature"))
	}
	if rows, cols := len(s.sparse.starts)-1, max(s.columns(), s.Features, 1); rows > s.Limits.Entries/cols {
		_, err := s.Limits.checkShape(rows, cols)
		return err
	}
	return nil
}

// repeated returns an index that occurs twice.
func repeated(indices []int) (int, bool) {
	if !slices.IsSorted(indices) {
		indices = slices.Sorted(slices.Values(indices))
	}
	for i := 1; i < len(indices); i++ {
		if indices[i] == indices[i-1] {
			return indices[i], true
		}
	}
	return 0, false
}

func (s *libsvmReader) readPair(word []byte) error {
	key, value, isPair := bytes.Cut(word, []byte(":"))
	if string(key) == "qid" {
		s.note("query ids left out")
		return nil
	}
	index, err := strconv.Atoi(string(key))
	switch {
	case !isPair || errors.Is(err, strconv.ErrSyntax) || index < 0 || len(value) == 0:
		return fmt.Errorf("%s is not INDEX:VALUE; correct it or, if the file is not LIBSVM text, give --input-format csv", quote(word))
	case index > s.Limits.Entries:
		return fmt.Errorf("index %s: %w", shorten(string(key)), s.Limits.tooManyEntries())
	case index == 0 && s.ZeroBased == "no":
		return errors.New("it has the index 0, but the indices were to start at 1, as in the training file; give --libsvm-zero-based yes")
	}
	x, err := s.numbers.entry(value)
	if err != nil {
		return fmt.Errorf("index %d: %w", index, withRemedy(err, "correct it"))
	}
	s.largest, s.hasZero = max(s.largest, index), s.hasZero || index == 0
	s.sparse.indices = append(s.sparse.indices, index)
	s.sparse.add(x)
	return nil
}

func (s *libsvmReader) finish() (*grid, error) {
	if s.hasZero {
		s.note("indices from 0")
	} else {
		for k := range s.sparse.indices {
			s.sparse.indices[k]--
		}
	}
	g, err := s.expand(s.sparse, len(s.sparse.starts)-1, cmp.Or(s.Features, s.columns()), Text)
	if err != nil {
		return nil, err
	}
	if g.libsvm = (libsvmShape{g.cols, s.hasZero}); !s.wantLabels {
		s.note("labels left out")
		return g, nil
	}
	s.note("labels as the target")
	g.target, err = s.finishTarget("label", &s.labels)
	return g, err
}
