package matfile

import (
	"encoding/binary"
	"errors"
	"io"
)

// A MAT-file of version 4 is a list of variables: five 32-bit integers, a name, and the numbers column by column.

const mat4HeaderBytes = 20

var mat4Types = []element{{kind: 'f', size: 8}, {kind: 'f', size: 4}, {kind: 'i', size: 4}, {kind: 'i', size: 2},
	{kind: 'u', size: 2}, {kind: 'u', size: 1}}

type mat4Header struct {
	element
	text, sparse, complex bool
	rows, cols            int
	name                  string
	bytes                 int64 // of the header with the name
}

// parseMAT4Header reads the decimal digits of the first integer: byte order, 0, type and kind.
func parseMAT4Header(b []byte) (mat4Header, bool) {
	if len(b) < mat4HeaderBytes {
		return mat4Header{}, false
	}
	for machine, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		field := func(i int) int { return int(int32(order.Uint32(b[4*i:]))) }
		code, nameBytes := field(0)-1000*machine, field(4)
		if code < 0 || code/10 >= len(mat4Types) || code%10 > 2 || min(field(1), field(2)) < 0 || field(3)&^1 != 0 ||
			nameBytes < 2 || nameBytes > min(100, len(b)-mat4HeaderBytes) || b[mat4HeaderBytes] == 0 ||
			b[mat4HeaderBytes+nameBytes-1] != 0 {
			continue
		}
		e := mat4Types[code/10]
		e.order = order
		return mat4Header{
			element: e, text: code%10 == 1, sparse: code%10 == 2, complex: field(3) == 1,
			rows: field(1), cols: field(2), name: cString(b[mat4HeaderBytes:]), bytes: int64(mat4HeaderBytes + nameBytes),
		}, true
	}
	return mat4Header{}, false
}

func (r *reader) mat4Members(file *io.SectionReader) (members []*member, err error) {
	r.note("MATLAB version 4 .mat")
	head := make([]byte, matHeaderBytes)
	for at := int64(0); at < file.Size(); {
		n, _ := file.ReadAt(head, at)
		h, ok := parseMAT4Header(head[:n])
		if !ok || len(members) == mostMembers {
			return nil, damaged("MAT-file", errors.New("a variable has no valid header"))
		}
		at += h.bytes
		length := float64(h.rows) * float64(h.cols) * float64(h.size)
		if h.complex {
			length *= 2
		}
		if length > float64(file.Size()-at) {
			return nil, damaged("MAT-file", io.ErrUnexpectedEOF)
		}
		members = append(members, r.mat4Member(h, io.NewSectionReader(file, at, int64(length))))
		at += int64(length)
	}
	return members, nil
}

func (r *reader) mat4Member(h mat4Header, data *io.SectionReader) *member {
	m := &member{name: h.name, shape: []int{h.rows, h.cols}, stored: h.element.String()}
	if h.text {
		m.unusable = notNumeric("text")
	}
	m.load = func() (*grid, error) {
		count, err := r.Limits.checkShape(h.rows, h.cols)
		if err != nil {
			return nil, err
		}
		g := &grid{rows: h.rows, cols: h.cols, dtype: h.dtype()}
		p := payload{io.NewSectionReader(data, 0, data.Size()), data.Size(), true}
		g.entries, err = r.readElements(p, h.element, count)
		if err == nil && h.complex {
			g.imag, err = r.readElements(p, h.element, count)
		}
		if err != nil {
			return nil, err
		}
		if !h.sparse {
			return g, r.fromColumns(g)
		}
		if g, err = r.mat4Sparse(g); err == nil {
			m.shape = []int{g.rows, g.cols}
		}
		return g, err
	}
	return m
}

// mat4Sparse reads a list that is stored column by column: rows, columns, real parts and perhaps imaginary parts.
// Its last line gives the size.
func (r *reader) mat4Sparse(list *grid) (*grid, error) {
	if list.cols != 3 && list.cols != 4 || list.rows == 0 {
		return nil, errSparseIndices
	}
	n := list.rows - 1
	column := func(j int) []float64 { return list.values[j*list.rows:][:list.rows] }
	is, js := asIndices(column(0), 1), asIndices(column(1), 1)
	g := &grid{rows: is[n] + 1, cols: js[n] + 1, dtype: Float64}
	g.values = column(2)[:n]
	if list.cols == 4 {
		g.imag.values = column(3)[:n]
	}
	return r.sparseGrid(g, places{is[:n], js[:n]})
}
