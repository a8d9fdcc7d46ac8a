package matfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

var (
	npyDescr = pattern(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([a-zA-Z?])(\d{0,6})[^'"]*['"]|\[)`)
	npyOrder = pattern(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = pattern(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

// npyHeader describes an array in NumPy's format, versions 1 to 3.
type npyHeader struct {
	element // its kind is 0 for a record, and may be any of NumPy's
	fortran bool
	shape   []int
	bytes   int // of the header itself
}

func readNPYHeader(r io.Reader) (h npyHeader, err error) {
	start := make([]byte, 12)
	if _, err := io.ReadFull(r, start[:10]); err != nil {
		return h, damaged(".npy header", err)
	}
	if string(start[:6]) != npyMagic {
		return h, notFormat("an .npy array")
	}
	switch h.bytes = 10; start[6] {
	case 1:
	case 2, 3:
		h.bytes = 12
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return h, damaged(".npy header", err)
		}
	default:
		return h, fmt.Errorf("version %d of the .npy format is not supported; save it with numpy.savetxt", start[6])
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > 1<<20 {
		return h, damaged(".npy header", fmt.Errorf("it claims %d bytes", length))
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return h, damaged(".npy header", err)
	}
	h.bytes += len(text)
	err = h.parse(string(text))
	return h, damaged(".npy header", err)
}

func (h *npyHeader) parse(text string) error {
	descr := npyDescr().FindStringSubmatch(text)
	order := npyOrder().FindStringSubmatch(text)
	shape := npyShape().FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return errors.New("it lacks a valid descr, fortran_order or shape")
	}
	if h.order = binary.LittleEndian; descr[1] == ">" {
		h.order = binary.BigEndian
	}
	if descr[2] != "" {
		h.kind = descr[2][0]
	}
	h.size, _ = strconv.Atoi(descr[3])
	h.fortran = order[1] == "True"
	for _, word := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(word)
		if err != nil || len(h.shape) == 64 {
			return errors.New("its shape is past any limit")
		}
		h.shape = append(h.shape, n)
	}
	return nil
}

func (h npyHeader) holdsStrings() bool { return (h.kind == 'U' || h.kind == 'S') && h.size > 0 }

// npySizes has the sizes in bytes of each kind of number.
var npySizes = map[byte][]int{
	'f': {2, 4, 8, 12, 16}, 'c': {8, 16, 24, 32}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'b': {1}, bfloat: {2},
}

// npyUnusable says why the array cannot be read as numbers, or returns nil.
func (r *reader) npyUnusable(h npyHeader) error {
	switch {
	case h.kind == 0:
		return errors.New(fromRecordArray)
	case h.kind == 'O' && len(h.shape) == 0:
		return errors.New(fromSparseObject)
	case !slices.Contains(npySizes[h.kind], h.size):
		what := map[byte]string{'O': "Python objects", 'U': "strings", 'S': "strings", 'M': "dates",
			'm': "durations"}[h.kind]
		if what == "" {
			what = fmt.Sprintf("the type %c%d", h.kind, h.size)
		}
		return fmt.Errorf("the array holds %s, not numbers; %s", what, fromOtherType)
	}
	return r.checkAxes(h.shape, fromManyAxes)
}

// checkAxes refuses an array that is neither a matrix nor, where that is allowed, a batch of them.
func (r *reader) checkAxes(shape []int, remedy string) error {
	if len(shape) <= 2 || len(shape) == 3 && r.AllowBatch {
		return nil
	}
	return fmt.Errorf("the array is %d-D (%s), not a matrix; %s", len(shape), shapeText(shape), remedy)
}

func (r *reader) readNPY() (*grid, error) {
	h, err := readNPYHeader(r.src)
	if err != nil {
		return nil, err
	}
	if err := r.npyUnusable(h); err != nil {
		return nil, err
	}
	r.note("NumPy .npy, %v", h.element)
	if r.streamsNPY(h) {
		return r.streamNPY(h)
	}
	return r.readNPYData(h, r.afterHeader(h.bytes))
}

// readNPYData reads what follows the header of an array of numbers, or of a list of strings.
func (r *reader) readNPYData(h npyHeader, p payload) (*grid, error) {
	count, err := r.Limits.checkShape(h.shape...)
	if err != nil {
		return nil, err
	}
	g := newGrid(h.shape, h.dtype())
	switch {
	case h.holdsStrings():
		g.words, err = r.readNPYStrings(h, p, count)
	case h.fortran && len(h.shape) == 2:
		err = r.readByColumns(p, h.element, g)
	default:
		g.parts, err = r.readParts(p, h.element, count)
		if err == nil && h.fortran && len(h.shape) == 3 {
			err = r.reorder(g, strides{matrix: 1, row: g.batch, col: g.rows})
		}
	}
	if err != nil {
		return nil, err
	}
	return g, checkEnd(p)
}

func (r *reader) readNPYStrings(h npyHeader, p payload, count int) ([]string, error) {
	char := element{'u', 1, h.order}
	if h.kind == 'U' {
		char.size = 4
	}
	if _, err := r.Limits.checkShape(count, h.size); err != nil {
		return nil, err
	}
	data, err := r.readBytes(p, count*h.size*char.size)
	if err != nil {
		return nil, err
	}
	words := make([]string, 0, count)
	for item := range slices.Chunk(data, h.size*char.size) {
		word := string(item)
		if h.kind == 'U' {
			runes := make([]rune, h.size)
			for i := range runes {
				runes[i] = rune(char.bits(item[4*i:]))
			}
			word = string(runes)
		}
		words = append(words, printable(strings.TrimRight(word, "\x00")))
	}
	return words, nil
}
