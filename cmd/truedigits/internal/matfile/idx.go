package matfile

import (
	"encoding/binary"
	"io"
)

// idxElements are the types of IDX, the format of MNIST, by their code.
var idxElements = map[byte]element{
	0x08: {'u', 1, binary.BigEndian}, 0x09: {'i', 1, binary.BigEndian}, 0x0b: {'i', 2, binary.BigEndian},
	0x0c: {'i', 4, binary.BigEndian}, 0x0d: {'f', 4, binary.BigEndian}, 0x0e: {'f', 8, binary.BigEndian},
}

func isIDX(head []byte) bool {
	return len(head) >= 4 && head[0] == 0 && head[1] == 0 && idxElements[head[2]].size > 0 && 1 <= head[3] &&
		head[3] <= 4
}

// readIDX returns one row for each item along the first dimension.
func (r *reader) readIDX() (*grid, error) {
	head, _ := r.src.Peek(4)
	if !isIDX(head) {
		return nil, notFormat("an IDX file")
	}
	e, header := idxElements[head[2]], make([]byte, 4+4*int(head[3]))
	if _, err := io.ReadFull(r.src, header); err != nil {
		return nil, damaged("IDX header", err)
	}
	var shape []int
	for b := header[4:]; len(b) > 0; b = b[4:] {
		shape = append(shape, int(min(binary.BigEndian.Uint32(b), 1<<31-1)))
	}
	count, err := r.Limits.checkShape(shape...)
	if err != nil {
		return nil, err
	}
	r.note("IDX, %v", e)
	if len(shape) > 2 {
		r.note("one row for each %s image", shapeText(shape[1:]))
	}
	g := &grid{rows: shape[0], cols: count / max(shape[0], 1), dtype: e.dtype(), oneD: len(shape) == 1}
	if g.entries, err = r.readElements(r.afterHeader(len(header)), e, count); err != nil {
		return nil, err
	}
	return g, checkEnd(r.src)
}
