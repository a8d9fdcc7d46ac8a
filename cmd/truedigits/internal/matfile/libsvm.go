package matfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

var libsvmNoFeatures = pattern(`^\s*[^\s:;]*(?:\s*qid:\d+)?(?:\s+#.*|\s*)$`)
var libsvmStart = pattern(`^\s*(?:[^\s:;]+\s+)?(?:qid:\d+\s+)?\d+:[^\s:,;]+(?:\s+\d+:|\s*$|\s+#)`)

// looksLikeLIBSVM says whether the first line with more than a label and a query has the form "label index:value …".
func looksLikeLIBSVM(sample []line) bool {
	for _, l := range sample {
		text := l.text[:min(len(l.text), 1000)]
		if !isComment(text) && !libsvmNoFeatures().Match(text) {
			return libsvmStart().Match(text)
		}
	}
	return false
}

// libsvmReader reads the sparse text of LIBSVM and SVMlight.
type libsvmReader struct {
	*lineReader
	grid     *grid
	places   places  // with the indices as they are written
	labels   *vector // nil unless they are the target
	largest  int     // index
	hasZero  bool
	labelled bool // some row is
}

func (l *lineReader) readLIBSVM() (*grid, error) {
	s := &libsvmReader{lineReader: l, grid: &grid{dtype: Text}}
	if l.TargetKind != NoTarget && (l.Target == "" || l.Target == "label") {
		s.labels = &vector{name: "label"}
		if l.TargetKind == LabelTarget {
			s.labels.levels = &levels{}
		}
	}
	if l.training != nil && l.training.libsvm != nil {
		l.ZeroBased = "no"
		if l.training.libsvm.zeroBased {
			l.ZeroBased = "yes"
		}
	}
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
	var label []byte // a row of a multi-label file may have none
	if bytes.IndexByte(words[0], ':') < 0 {
		label, words = words[0], words[1:]
		s.labelled = true
	}
	if s.labels != nil {
		if err := s.readLabel(label); err != nil {
			return err
		}
	}
	if err := s.reserve(&s.grid.entries, len(words), 0); err != nil {
		return err
	}
	first := len(s.places.cols)
	for _, word := range words {
		if err := s.readPair(word); err != nil {
			return err
		}
	}
	if index, ok := repeated(s.places.cols[first:]); ok {
		return fmt.Errorf("the index %d is given twice; remove one", index)
	}
	s.grid.rows++
	if s.Features > 0 && s.columns() > s.Features {
		return fmt.Errorf("the indices reach %d, past the %s of --libsvm-features; raise it",
			s.largest, counted(s.Features, "feature"))
	}
	if cols := max(s.columns(), s.Features, 1); !s.KeepSparse && s.grid.rows > s.Limits.Entries/cols {
		return s.checkSparseShape(s.grid.rows, cols)
	}
	return nil
}

func (s *libsvmReader) readLabel(label []byte) error {
	switch {
	case label == nil && !s.DropMissing:
		return errors.New("it has no label; a line is LABEL INDEX:VALUE …, or leave out such rows with --drop-missing")
	case bytes.IndexByte(label, ',') >= 0:
		return fmt.Errorf("%s is several labels; keep one for each row", quote(label))
	}
	x, err := s.cellValue(label, s.labels.levels, target)
	if err != nil {
		return fmt.Errorf("label: %w", withRemedy(err, "correct it"))
	}
	s.labels.add(x)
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
		return fmt.Errorf("%s is not INDEX:VALUE; "+
			"correct it or, if the file is not LIBSVM text, give --input-format csv", quote(word))
	case index > s.Limits.Entries:
		return fmt.Errorf("index %s: %w", shorten(string(key)), s.Limits.tooManyEntries())
	case index == 0 && s.ZeroBased == "no":
		return errors.New("it has the index 0, but the indices were to start at 1, as in the training file; " +
			"give --libsvm-zero-based yes")
	}
	x, err := s.numbers.entry(value)
	if err != nil {
		return fmt.Errorf("index %d: %w", index, withRemedy(err, "correct it"))
	}
	s.largest, s.hasZero = max(s.largest, index), s.hasZero || index == 0
	s.places.add(s.grid.rows, index)
	s.grid.add(x)
	return nil
}

func (s *libsvmReader) finish() (*grid, error) {
	if s.hasZero {
		s.note("indices from 0")
	} else {
		for k := range s.places.cols {
			s.places.cols[k]--
		}
	}
	width := cmp.Or(s.Features, s.columns())
	if s.training != nil && s.training.libsvm != nil {
		width = s.training.libsvm.features
	}
	s.grid.cols = max(width, s.columns())
	g, err := s.sparseGrid(s.grid, s.places)
	if err != nil {
		return nil, err
	}
	if g.cols > width {
		s.warn("features past the %d of the training file are left out; svm-predict counts them in an RBF distance, "+
			"and so does --libsvm-features %d", width, g.cols)
		g.keepSparseColumns(upTo(width))
	}
	s.coding.libsvm = &libsvmShape{width, s.hasZero}
	if !s.labelled && s.Format == "" {
		s.warn("no line has a label; if cells such as 10:30 are not INDEX:VALUE, give --input-format csv")
	}
	if s.labels == nil {
		s.note("labels left out")
		return g, nil
	}
	s.note("labels as the target")
	g.targetVectors = []*vector{s.labels}
	return g, nil
}

// upTo returns 0, 1, …, n−1.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
