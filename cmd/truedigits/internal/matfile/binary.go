package matfile

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/big"
	"unsafe"
)

// element is the type of a stored number, in NumPy's terms.
type element struct {
	kind  byte // 'f', 'c', 'i', 'u', 'b' or bfloat
	size  int
	order binary.ByteOrder
}

// bfloat is the kind of bfloat16. NumPy has no code for it, so ml_dtypes and JAX save it as two raw bytes.
const bfloat = 'V'

var floatTypes = map[int]DType{2: Float16, 4: Float32, 8: Float64, 12: LongDouble, 16: LongDouble}

func (e element) dtype() DType {
	switch e.kind {
	case 'f':
		return floatTypes[e.size]
	case 'c':
		return floatTypes[e.size/2]
	case bfloat:
		return BFloat16
	}
	return Integer
}

func (e element) String() string {
	switch e.kind {
	case 'b':
		return "bool"
	case 'c':
		return fmt.Sprint("complex", 8*e.size)
	case 'i':
		return fmt.Sprint("int", 8*e.size)
	case 'u':
		return fmt.Sprint("uint", 8*e.size)
	}
	return string(e.dtype())
}

// bits returns the first element of b as an unsigned integer.
func (e element) bits(b []byte) uint64 {
	switch e.size {
	case 8:
		return e.order.Uint64(b)
	case 4:
		return uint64(e.order.Uint32(b))
	case 2:
		return uint64(e.order.Uint16(b))
	}
	return uint64(b[0])
}

// decode returns the first element of b, which has at most 8 bytes.
func (r *reader) decode(e element, b []byte) number {
	bits := e.bits(b)
	switch {
	case e.kind == 'f' && e.size == 8:
		return number{value: math.Float64frombits(bits)}
	case e.kind == 'f' && e.size == 4:
		return number{value: float64(math.Float32frombits(uint32(bits)))}
	case e.kind == 'f':
		return number{value: halfToFloat(uint16(bits))}
	case e.kind == bfloat:
		return number{value: float64(math.Float32frombits(uint32(bits) << 16))}
	case e.kind == 'b':
		return number{value: float64(min(bits, 1))}
	case e.kind == 'i' && bits>>(8*e.size-1) == 1:
		unused := 64 - 8*e.size
		return r.whole(-(bits << unused) >> unused).negated()
	}
	return r.whole(bits)
}

func (r *reader) whole(n uint64) number {
	x := number{value: float64(n)}
	if n <= 1<<53 || x.value < 1<<64 && uint64(x.value) == n {
		return x
	}
	if r.Exact {
		x.exact = new(big.Rat).SetUint64(n)
	} else {
		r.warn("integers beyond 2^53 were rounded to float64; --exact-input keeps them")
	}
	return x
}

func halfToFloat(h uint16) float64 {
	exponent, fraction := int(h>>10&31), float64(h&1023)
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		x = math.Inf(1)
	case exponent == 31:
		x = math.NaN()
	}
	if h>>15 == 1 {
		return -x
	}
	return x
}

// payload is the stored numbers of an array.
type payload struct {
	io.Reader
	size     int64 // the bytes that it has or is said to have, or unknownSize
	verified bool  // the bytes are on disk, so size is a fact
}

// checkHolds refuses a declared size that the payload cannot hold.
func (p payload) checkHolds(count, size int) error {
	if need := int64(count) * int64(size); p.size != unknownSize && need > p.size {
		return fmt.Errorf("the file is truncated: its header declares %s in %d bytes, but only %d bytes follow; "+
			"copy or save it again",
			counted(count, "entry"), need, p.size)
	}
	return nil
}

// chunkEntries is how many numbers are read between two looks at the context. They fit a core's cache.
const chunkEntries = 1 << 15

// readElements reads count real numbers. Unless the payload is verified, memory is taken as they arrive.
func (r *reader) readElements(p payload, e element, count int) (entries, error) {
	var out entries
	if err := p.checkHolds(count, e.size); err != nil {
		return out, err
	}
	if e.size > 8 {
		return r.readLongDoubles(p, e, count)
	}
	buf := make([]byte, min(count, chunkEntries)*e.size)
	for len(out.values) < count {
		n, expected := min(chunkEntries, count-len(out.values)), count
		if !p.verified {
			expected = min(count, 4*len(out.values)+chunkEntries)
		}
		if err := cmp.Or(r.ctx.Err(), r.reserve(&out, n, expected)); err != nil {
			return out, err
		}
		if err := r.appendElements(&out, p, e, buf[:n*e.size]); err != nil {
			return out, damaged("array data", err)
		}
	}
	return out, nil
}

var isLittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// appendElements adds as many numbers as buf holds to out, which has room for them.
// The machine's own float64 values are read straight into place.
func (r *reader) appendElements(out *entries, p io.Reader, e element, buf []byte) error {
	have, n := len(out.values), len(buf)/e.size
	fresh := out.values[have : have+n]
	isPlain := e.kind == 'f' && e.order == binary.LittleEndian
	isNative := isPlain && e.size == 8 && isLittleEndian
	if isNative {
		buf = unsafe.Slice((*byte)(unsafe.Pointer(&fresh[0])), len(buf))
	}
	if _, err := io.ReadFull(p, buf); err != nil {
		return err
	}
	switch {
	case isNative:
	case isPlain && e.size == 4:
		for i := range fresh {
			fresh[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(buf[4*i:])))
		}
	default:
		for ; len(buf) > 0; buf = buf[e.size:] {
			out.add(r.decode(e, buf))
		}
	}
	out.values = out.values[:have+n]
	return nil
}

// readParts is readElements for any type. The two parts of a complex number lie side by side.
func (r *reader) readParts(p payload, e element, count int) (out parts, err error) {
	if e.kind != 'c' {
		out.entries, err = r.readElements(p, e, count)
		return out, err
	}
	if err := p.checkHolds(count, e.size); err != nil {
		return out, err
	}
	out.entries, err = r.readElements(p, element{'f', e.size / 2, e.order}, 2*count)
	if err != nil {
		return out, err
	}
	out.imag.values = make([]float64, count)
	for k := range count {
		out.imag.set(k, out.at(2*k+1))
		out.set(k, out.at(2*k))
	}
	out.truncate(count)
	return out, nil
}

// readByColumns fills g with one matrix that is stored column by column.
// Floats on disk are turned a band of columns at a time, which spares a second copy.
func (r *reader) readByColumns(p payload, e element, g *grid) (err error) {
	count := g.rows * g.cols
	if !p.verified || e.kind != 'f' || e.size > 8 {
		if g.parts, err = r.readParts(p, e, count); err != nil {
			return err
		}
		return r.fromColumns(g)
	}
	if err := p.checkHolds(count, e.size); err != nil {
		return err
	}
	const band = 8 // columns, which fill a cache line of each row
	g.values = make([]float64, count)
	for left := 0; left < g.cols && count > 0; left += band {
		width := min(band, g.cols-left)
		stored, err := r.readElements(p, e, width*g.rows)
		if err != nil {
			return err
		}
		for i := range g.rows {
			row := g.values[i*g.cols+left:][:width]
			for j := range row {
				row[j] = stored.values[j*g.rows+i]
			}
		}
	}
	return nil
}

// readBytes reads n bytes, taking memory only as they arrive.
func (r *reader) readBytes(p payload, n int) ([]byte, error) {
	if err := r.Limits.Memory.Check("reading the array", 2*float64(n)); err != nil {
		return nil, err
	}
	b, err := io.ReadAll(cancellable{r.ctx, io.LimitReader(p, int64(n))})
	if err == nil && len(b) < n {
		err = io.ErrUnexpectedEOF
	}
	return b, damaged("array data", err)
}

// afterHeader returns the rest of the input, of which a header took the first bytes.
func (r *reader) afterHeader(headerBytes int) payload {
	if r.src.size == unknownSize {
		return payload{r.src, unknownSize, false}
	}
	return payload{r.src, r.src.size - int64(headerBytes), true}
}

// checkEnd refuses bytes after an array, which mean that the header is wrong or that another array follows.
func checkEnd(p io.Reader) error {
	switch _, err := io.ReadFull(p, make([]byte, 1)); err {
	case io.EOF:
		return nil
	case nil:
		return fmt.Errorf("more data follows the array that the header declares; " +
			"save one array to a file, or several with numpy.savez")
	default:
		return damaged("array data", err)
	}
}
