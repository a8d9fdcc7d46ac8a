package matfile

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A MAT-file of versions 5 to 7 is a header and a list of elements, each a tag (type, length) and its data.
// A variable is an element of type miMatrix, perhaps inside one of type miCompressed, whose data are more
// elements: flags, dimensions, name, and then numbers or, for a struct, a variable for each field.

const (
	matHeaderBytes = 128
	miMatrix       = 14
	miCompressed   = 15

	classStruct = 2
	classSparse = 5
	classOpaque = 17
	flagLogical = 1 << 9
	flagComplex = 1 << 11

	mostMembers = 100_000
	mostNesting = 16
)

var (
	// matTypes say how numbers are stored; matClasses say what they are.
	matTypes = map[uint32]element{
		1: {kind: 'i', size: 1}, 2: {kind: 'u', size: 1}, 3: {kind: 'i', size: 2}, 4: {kind: 'u',
			size: 2}, 5: {kind: 'i', size: 4},
		6: {kind: 'u', size: 4}, 7: {kind: 'f', size: 4}, 9: {kind: 'f', size: 8}, 12: {kind: 'i',
			size: 8}, 13: {kind: 'u', size: 8},
	}
	matClasses = map[uint32]element{
		classSparse: matTypes[9], 6: matTypes[9], 7: matTypes[7], 8: matTypes[1], 9: matTypes[2], 10: matTypes[3],
		11: matTypes[4], 12: matTypes[5], 13: matTypes[6], 14: matTypes[12], 15: matTypes[13],
	}
	matOtherClasses = map[uint32]string{1: "a cell array", classStruct: "an empty struct or an array of structs",
		4: "text"}
)

func notNumeric(what string) error {
	return fmt.Errorf("it is %s, not a numeric matrix; %s", what, fromMATCells)
}

// mat5Order returns the byte order that the header of a version 5 file states, or nil.
func mat5Order(head []byte) binary.ByteOrder {
	if len(head) < matHeaderBytes {
		return nil
	}
	return map[string]binary.ByteOrder{"\x00\x01IM": binary.LittleEndian,
		"\x01\x00MI": binary.BigEndian}[string(head[124:128])]
}

func isMAT(head []byte) bool {
	_, isVersion4 := parseMAT4Header(head)
	return isVersion4 || mat5Order(head) != nil || bytes.HasPrefix(head, []byte("MATLAB 5.0 MAT-file"))
}

// matStream reads the elements of one top-level variable.
type matStream struct {
	*reader
	in         io.Reader
	order      binary.ByteOrder
	at         int64
	compressed bool
}

func (s *matStream) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	s.at += int64(n)
	return n, err
}

func (s *matStream) skipTo(at int64) error {
	if at < s.at {
		return errors.New("an element runs past the one that holds it")
	}
	_, err := io.CopyN(io.Discard, cancellable{s.ctx, s}, at-s.at)
	return err
}

// tag reads the tag of the next element, which begins at a multiple of 8. Up to 4 bytes of data share a short tag.
func (s *matStream) tag() (kind uint32, length int64, err error) {
	var b [4]byte
	if err := s.skipTo((s.at + 7) &^ 7); err != nil {
		return 0, 0, err
	}
	if _, err := io.ReadFull(s, b[:]); err != nil {
		return 0, 0, err
	}
	if kind = s.order.Uint32(b[:]); kind>>16 != 0 {
		return kind & 0xffff, int64(min(kind>>16, 4)), nil
	}
	_, err = io.ReadFull(s, b[:])
	return kind, int64(s.order.Uint32(b[:])), err
}

// short reads an element of a variable's header.
func (s *matStream) short() ([]byte, error) {
	_, length, err := s.tag()
	if err != nil {
		return nil, err
	}
	if length > 1<<20 {
		return nil, fmt.Errorf("a header claims %d bytes", length)
	}
	b := make([]byte, length)
	_, err = io.ReadFull(s, b)
	return b, err
}

// matHeader is the start of a variable.
type matHeader struct {
	flags uint32
	shape []int
	name  string
	end   int64 // of the variable
}

func (h matHeader) class() uint32 { return h.flags & 0xff }

func (s *matStream) header() (h matHeader, err error) {
	kind, length, err := s.tag()
	if h.end = s.at + length; err != nil || length == 0 {
		return h, err
	}
	flags, err := s.short()
	if err != nil || kind != miMatrix || len(flags) < 4 {
		return h, errOr(err, "an element is not a variable")
	}
	if h.flags = s.order.Uint32(flags); h.class() != classOpaque {
		sizes, err := s.short()
		if err != nil || len(sizes) < 8 || len(sizes) > 4*64 {
			return h, errOr(err, "a variable has no valid dimensions")
		}
		for ; len(sizes) >= 4; sizes = sizes[4:] {
			h.shape = append(h.shape, int(int32(s.order.Uint32(sizes))))
		}
		if slices.Min(h.shape) < 0 {
			return h, errors.New("a dimension is negative")
		}
	}
	name, err := s.short()
	h.name = cString(name)
	return h, err
}

// errOr returns err, or else a new error with that text.
func errOr(err error, text string) error {
	if err != nil {
		return err
	}
	return errors.New(text)
}

func cString(b []byte) string {
	b, _, _ = bytes.Cut(b, []byte{0})
	return printable(string(b))
}

func (r *reader) matMembers(file *io.SectionReader) ([]*member, error) {
	head := make([]byte, matHeaderBytes)
	n, _ := file.ReadAt(head, 0)
	order := mat5Order(head[:n])
	if _, isVersion4 := parseMAT4Header(head[:n]); order == nil && isVersion4 {
		return r.mat4Members(file)
	}
	switch {
	case bytes.HasPrefix(head, []byte("MATLAB 7.3")):
		return nil, errors.New(fromMAT73)
	case order == nil && r.Format == "":
		return nil, damaged("MAT-file header", errors.New("it is cut short or states no version"))
	case order == nil:
		return nil, notFormat("a MAT-file")
	}
	r.note("MATLAB .mat")
	var list matList
	for at := int64(matHeaderBytes); at < file.Size(); {
		if _, err := file.ReadAt(head[:8], at); err != nil {
			return nil, damaged("MAT-file", err)
		}
		length := 8 + int64(order.Uint32(head[4:]))
		if at+length > file.Size() {
			return nil, damaged("MAT-file", io.ErrUnexpectedEOF)
		}
		list.open = r.matOpener(io.NewSectionReader(file, at, length), order, order.Uint32(head) == miCompressed)
		s, err := list.open()
		if err == nil {
			_, err = list.add(s, "", 0)
		}
		if err != nil {
			return nil, damaged("MAT-file", err)
		}
		at += length
	}
	return list.members, nil
}

// matOpener returns a function that opens a top-level element from its start.
func (r *reader) matOpener(
	element *io.SectionReader, order binary.ByteOrder, compressed bool,
) func() (*matStream, error) {
	return func() (s *matStream, err error) {
		s = &matStream{reader: r, order: order, compressed: compressed}
		if compressed {
			s.in, err = zlib.NewReader(io.NewSectionReader(element, 8, element.Size()-8))
		} else {
			s.in = bufio.NewReader(io.NewSectionReader(element, 0, element.Size()))
		}
		return s, err
	}
}

// matList collects the variables of a file. The fields of a struct are variables named struct.field.
type matList struct {
	members []*member
	open    func() (*matStream, error) // the top-level element being listed
}

// add lists the next variable of s, and returns where it ends. A field's name comes from its struct.
func (l *matList) add(s *matStream, name string, nesting int) (int64, error) {
	h, err := s.header()
	if err = cmp.Or(err, s.ctx.Err()); err != nil {
		return 0, err
	}
	if nesting == 0 {
		name = h.name
	}
	switch {
	case len(l.members) == mostMembers:
		return 0, fmt.Errorf("it lists more than %d variables", mostMembers)
	case name == "" || h.flags == 0: // MATLAB's own bookkeeping, or a field never set
		return h.end, nil
	case h.class() == classStruct && slices.Equal(h.shape, []int{1, 1}) && nesting < mostNesting:
		return h.end, l.addFields(s, name, nesting)
	}
	l.members = append(l.members, s.matMember(name, h, l.open, s.at))
	return h.end, nil
}

func (l *matList) addFields(s *matStream, name string, nesting int) error {
	width, err := s.short()
	if err != nil || len(width) != 4 {
		return errOr(err, "a struct has no field names")
	}
	names, err := s.short()
	if err != nil || len(names) == 0 {
		return err
	}
	end := s.at
	for field := range slices.Chunk(names, int(min(max(s.order.Uint32(width), 1), 1<<20))) {
		if err := s.skipTo(end); err != nil {
			return err
		}
		if end, err = l.add(s, name+"."+cString(field[:min(len(field), 256)]), nesting+1); err != nil {
			return err
		}
	}
	return nil
}
