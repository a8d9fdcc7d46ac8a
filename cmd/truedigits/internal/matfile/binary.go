package matfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/big"
)

// element is the type of a stored number, in NumPy's terms.
type element struct {
	kind  byte // 'f', 'i', 'u' or 'b'
	size  int
	order binary.ByteOrder
}

func (e element) dtype() DType {
	if e.kind != 'f' {
		return Integer
	}
	return map[int]DType{2: Float16, 4: Float32, 8: Float64, 12: LongDouble, 16: LongDouble}[e.size]
}

func (e element) String() string {
	switch e.kind {
	case 'b':
		return "bool"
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
		return fmt.Errorf("the file is truncated: its header declares %s in %d bytes, but only %d bytes follow; copy or save it again",
			counted(count, "entry"), need, p.size)
	}
	return nil
}

// readElements reads count numbers. Unless the payload is verified, memory is taken as they arrive.
func (r *reader) readElements(p payload, e element, count int) (entries, error) {
	var out entries
	if err := p.checkHolds(count, e.size); err != nil {
		return out, err
	}
	if e.size > 8 {
		return r.readLongDoubles(p, e, count)
	}
	buf := make([]byte, min(count*e.size, 1<<16))
	for len(out.values) < count {
		chunk := buf[:min(len(buf), (count-len(out.values))*e.size)]
		if _, err := io.ReadFull(p, chunk); err != nil {
			return out, damaged("array data", err)
		}
		if err := r.ctx.Err(); err != nil {
			return out, err
		}
		expected := count
		if !p.verified {
			expected = min(count, 4*len(out.values)+len(buf))
		}
		if err := r.reserve(&out, len(chunk)/e.size, expected); err != nil {
			return out, err
		}
		for ; len(chunk) > 0; chunk = chunk[e.size:] {
			out.add(r.decode(e, chunk))
		}
	}
	return out, nil
}

// readBytes reads n bytes, taking memory only as they arrive.
func (r *reader) readBytes(p payload, n int) ([]byte, error) {
	if err := r.Limits.CheckMemory("reading the array", 2*float64(n)); err != nil {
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
		return fmt.Errorf("more data follows the array that the header declares; save one array to a file, or several with numpy.savez")
	default:
		return damaged("array data", err)
	}
}
