package matfile

// A safetensors file is the length of a header, the header in JSON, and the tensors' bytes.

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/nlpodyssey/safetensors"
)

const (
	tensorLengthBytes = 8
	// mostTensorHeaderBytes is the format's own limit.
	mostTensorHeaderBytes = 100_000_000
)

var tensorElements = map[safetensors.DType]element{
	safetensors.F64: {kind: 'f', size: 8}, safetensors.F32: {kind: 'f', size: 4}, safetensors.F16: {kind: 'f', size: 2},
	safetensors.BF16: {kind: bfloat, size: 2}, safetensors.BOOL: {kind: 'b', size: 1},
	safetensors.I64: {kind: 'i', size: 8}, safetensors.I32: {kind: 'i', size: 4},
	safetensors.I16: {kind: 'i', size: 2}, safetensors.I8: {kind: 'i', size: 1},
	safetensors.U64: {kind: 'u', size: 8}, safetensors.U32: {kind: 'u', size: 4},
	safetensors.U16: {kind: 'u', size: 2}, safetensors.U8: {kind: 'u', size: 1},
}

func isSafetensors(head []byte) bool {
	return len(head) > tensorLengthBytes && head[tensorLengthBytes] == '{' &&
		binary.LittleEndian.Uint64(head) <= mostTensorHeaderBytes
}

// tensor is an entry of the header. Its type stays a word, so that one which the library lacks spoils no other tensor.
type tensor struct {
	safetensors.TensorInfo
	Type string `json:"dtype"`
}

// tensorMembers lists the tensors in the file's order. Only those that are loaded are read, however large the file.
func (r *reader) tensorMembers(file *io.SectionReader) (members []*member, err error) {
	head := make([]byte, tensorLengthBytes+1)
	if n, _ := file.ReadAt(head, 0); !isSafetensors(head[:n]) {
		return nil, notFormat("a safetensors file")
	}
	length := int64(binary.LittleEndian.Uint64(head))
	start := tensorLengthBytes + length
	if start > file.Size() {
		return nil, damaged("safetensors header", io.ErrUnexpectedEOF)
	}
	var header map[string]json.RawMessage
	if err := json.NewDecoder(io.NewSectionReader(file, tensorLengthBytes, length)).Decode(&header); err != nil {
		return nil, damaged("safetensors header", err)
	}
	delete(header, "__metadata__")
	tensors := map[string]tensor{}
	for name, text := range header {
		var t tensor
		if err := json.Unmarshal(text, &t); err != nil {
			return nil, damaged("safetensors header", err)
		}
		tensors[name] = t
	}
	names := slices.Sorted(maps.Keys(tensors))
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Compare(tensors[a].DataOffsets[0],
			tensors[b].DataOffsets[0])
	})
	r.note("safetensors")
	data := io.NewSectionReader(file, start, file.Size()-start)
	for _, name := range names {
		members = append(members, r.tensorMember(printable(name), tensors[name], data))
	}
	return members, nil
}

func (r *reader) tensorMember(name string, t tensor, data *io.SectionReader) *member {
	m := &member{name: name}
	for _, n := range t.Shape {
		m.shape = append(m.shape, int(min(n, math.MaxInt)))
	}
	dtype, err := safetensors.ParseDType(t.Type)
	e := tensorElements[dtype]
	switch {
	case t.Type == "C64":
		e = element{kind: 'c', size: 8}
	case err != nil:
		m.unusable = fmt.Errorf("the type %s is not supported; %s", quote(t.Type), fromOtherTensor)
		return m
	}
	e.order = binary.LittleEndian
	m.stored = e.String()
	m.unusable = r.checkAxes(m.shape, fromManyAxes)
	m.load = func() (*grid, error) {
		count, err := r.Limits.checkShape(m.shape...)
		if err != nil {
			return nil, err
		}
		from, to := t.DataOffsets[0], t.DataOffsets[1]
		switch {
		case to > uint64(data.Size()):
			return nil, damaged("tensor", io.ErrUnexpectedEOF)
		case from > to || to-from != uint64(count*e.size):
			return nil, damaged("tensor", errors.New("its bytes do not fit its shape"))
		}
		g, size := newGrid(m.shape, e.dtype()), int64(to-from)
		g.parts, err = r.readParts(payload{io.NewSectionReader(data, int64(from), size), size, true}, e, count)
		return g, err
	}
	return m
}
