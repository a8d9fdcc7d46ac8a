package matfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
)

// matMember describes the variable whose numbers begin at the offset start of the stream that open gives.
func matMember(name string, h matHeader, open func() (*matStream, error), start int64) *member {
	class, isNumeric := matClasses[h.class()]
	if h.flags&flagLogical != 0 {
		class = element{kind: 'b', size: 1}
	}
	m := &member{name: name, shape: h.shape, stored: class.String()}
	switch {
	case !isNumeric:
		m.unusable = notNumeric(cmp.Or(matOtherClasses[h.class()], "an object, such as a table"))
	case h.flags&flagComplex != 0:
		m.unusable = errMATComplex
	case len(h.shape) > 2:
		m.unusable = fmt.Errorf("the array is %d-D (%s), not a matrix; in MATLAB run: B = reshape(A, size(A, 1), []); save('data.mat', 'B')", len(h.shape), shapeText(h.shape))
	case h.class() == classSparse:
		m.stored = "sparse " + m.stored
	}
	m.load = func() (*grid, error) {
		s, err := open()
		if err == nil {
			err = s.skipTo(start)
		}
		if err != nil {
			return nil, damaged("MAT-file", err)
		}
		g, err := s.matrix(h, class.dtype())
		if err == nil && s.compressed { // the checksum comes last
			_, err = io.Copy(io.Discard, cancellable{s.ctx, s})
			err = damaged("MAT-file", err)
		}
		return g, err
	}
	return m
}

func (s *matStream) matrix(h matHeader, dtype DType) (*grid, error) {
	count, err := s.Limits.checkShape(h.shape...)
	if err != nil {
		return nil, err
	}
	if h.class() == classSparse {
		return s.sparse(h, dtype)
	}
	g := &grid{rows: h.shape[0], cols: h.shape[1], dtype: dtype}
	if g.entries, err = s.numbers(h, count, false); err != nil {
		return nil, err
	}
	return g, s.fromColumns(g)
}

func (s *matStream) sparse(h matHeader, dtype DType) (*grid, error) {
	rows, err := s.numbers(h, -1, false)
	if err != nil {
		return nil, err
	}
	starts, err := s.numbers(h, h.shape[1]+1, false)
	if err != nil {
		return nil, err
	}
	c := compressed{indices: asIndices(rows.values), starts: asIndices(starts.values), byColumn: true}
	if c.entries, err = s.numbers(h, -1, h.flags&flagLogical != 0); err != nil {
		return nil, err
	}
	return s.expand(c, h.shape[0], h.shape[1], dtype)
}

// numbers reads an element of the variable h that has count numbers, or any number if count is -1.
// MATLAB stores the values of a logical sparse matrix as bytes, but tags them as doubles.
func (s *matStream) numbers(h matHeader, count int, logicalSparse bool) (entries, error) {
	kind, length, err := s.tag()
	if err != nil {
		return entries{}, damaged("MAT-file", err)
	}
	e, known := matTypes[kind]
	if e.order = s.order; logicalSparse && e.kind == 'f' {
		e.kind, e.size = 'b', 1
	}
	if !known || s.at+length > h.end || count >= 0 && length != int64(count)*int64(e.size) {
		return entries{}, damaged("MAT-file", errors.New("the data do not have the size or type that the header declares"))
	}
	if length/int64(e.size) > int64(s.Limits.Entries) {
		return entries{}, s.Limits.tooManyEntries()
	}
	return s.readElements(payload{s, length, false}, e, int(length/int64(e.size)))
}
