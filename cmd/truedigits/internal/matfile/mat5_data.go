package matfile

import (
	"cmp"
	"errors"
	"io"
)

// matMember describes the variable whose numbers begin at the offset start of the stream that open gives.
func (r *reader) matMember(name string, h matHeader, open func() (*matStream, error), start int64) *member {
	class, isNumeric := matClasses[h.class()]
	if h.flags&flagLogical != 0 {
		class = element{kind: 'b', size: 1}
	}
	m := &member{name: name, shape: h.shape, stored: class.String()}
	switch {
	case !isNumeric:
		m.unusable = notNumeric(cmp.Or(matOtherClasses[h.class()], "an object, such as a table"))
	case h.class() == classSparse && len(h.shape) != 2:
		m.unusable = errSparseIndices
	case len(h.shape) > 2:
		m.unusable = r.checkAxes(h.shape, fromMATManyAxes)
	case h.class() == classSparse:
		m.stored = "sparse " + m.stored
	}
	if h.flags&flagComplex != 0 {
		m.stored = "complex " + m.stored
	}
	if len(h.shape) == 3 && m.unusable == nil {
		m.shape = []int{h.shape[2], h.shape[0], h.shape[1]}
		m.stored += ", a matrix for each page (:, :, k)"
	}
	m.load = func() (*grid, error) {
		s, err := open()
		if err == nil {
			err = s.skipTo(start)
		}
		if err != nil {
			return nil, damaged("MAT-file", err)
		}
		g, err := s.matrix(h, m.shape, class.dtype())
		if err == nil && s.compressed { // the checksum comes last
			_, err = io.Copy(io.Discard, cancellable{s.ctx, s})
			err = damaged("MAT-file", err)
		}
		return g, err
	}
	return m
}

func (s *matStream) matrix(h matHeader, shape []int, dtype DType) (*grid, error) {
	if h.class() == classSparse {
		return s.sparse(h, dtype)
	}
	count, err := s.Limits.checkShape(shape...)
	if err != nil {
		return nil, err
	}
	g := newGrid(shape, dtype)
	if g.parts, err = s.parts(h, count); err != nil {
		return nil, err
	}
	return g, s.fromColumns(g)
}

// parts reads the real parts and, if the variable has them, the imaginary parts.
func (s *matStream) parts(h matHeader, count int) (p parts, err error) {
	p.entries, err = s.numbers(h, count)
	if err == nil && h.flags&flagComplex != 0 {
		p.imag, err = s.numbers(h, len(p.values))
	}
	return p, err
}

func (s *matStream) sparse(h matHeader, dtype DType) (*grid, error) {
	g := newGrid(h.shape, dtype)
	if err := s.checkSparseShape(g.rows, g.cols); err != nil {
		return nil, err
	}
	rows, err := s.numbers(h, anyCount)
	if err != nil {
		return nil, err
	}
	stored, err := s.numbers(h, g.cols+1)
	if err != nil {
		return nil, err
	}
	starts := asIndices(stored.values, 0)
	if h.flags&flagLogical != 0 {
		g.entries, err = s.truths(h, starts[g.cols], len(rows.values))
	} else {
		g.parts, err = s.parts(h, anyCount)
	}
	if err != nil {
		return nil, err
	}
	return s.compressedGrid(g, starts, asIndices(rows.values, 0), true)
}

// anyCount stands for a number of entries that is not known in advance.
const anyCount = -1

// truths reads the entries of a logical sparse matrix, which has so many, and room for so many.
// MATLAB stores them as bytes but tags them as doubles, while others store doubles: their length tells.
func (s *matStream) truths(h matHeader, count, room int) (entries, error) {
	e, length, err := s.numbersTag(h)
	if err != nil {
		return entries{}, err
	}
	if length == int64(room) || length < int64(count)*int64(e.size) {
		e.kind, e.size = 'b', 1
	}
	return s.numbersAfterTag(e, length)
}

// numbers reads an element of the variable h that has count numbers.
func (s *matStream) numbers(h matHeader, count int) (entries, error) {
	e, length, err := s.numbersTag(h)
	if err != nil {
		return entries{}, err
	}
	if count != anyCount && length != int64(count)*int64(e.size) {
		return entries{}, errMATSize
	}
	return s.numbersAfterTag(e, length)
}

var errMATSize = damaged("MAT-file", errors.New("the data do not have the size or type that the header declares"))

func (s *matStream) numbersTag(h matHeader) (e element, length int64, err error) {
	kind, length, err := s.tag()
	if err != nil {
		return e, 0, damaged("MAT-file", err)
	}
	e, known := matTypes[kind]
	if !known || s.at+length > h.end {
		return e, 0, errMATSize
	}
	e.order = s.order
	return e, length, nil
}

func (s *matStream) numbersAfterTag(e element, length int64) (entries, error) {
	if length/int64(e.size) > int64(s.Limits.Entries) {
		return entries{}, s.Limits.tooManyEntries()
	}
	return s.readElements(payload{s, length, false}, e, int(length/int64(e.size)))
}
