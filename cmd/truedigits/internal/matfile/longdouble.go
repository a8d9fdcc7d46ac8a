package matfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// NumPy gives one name, '<f16', to the long double of whichever machine wrote the file: x87's 80 bits
// and six bytes of padding, or IEEE 754's binary128. The bit patterns tell them apart.

const longBias = 16383

// longDouble is a significand times 2^(exponent − longBias − fractionBits).
type longDouble struct {
	signAndExponent uint16
	high, low       uint64 // the significand
	fractionBits    int
}

func x87(b []byte) longDouble {
	return longDouble{binary.LittleEndian.Uint16(b[8:]), 0, binary.LittleEndian.Uint64(b), 63}
}

func binary128(b []byte) longDouble {
	x := longDouble{binary.LittleEndian.Uint16(b[14:]), binary.LittleEndian.Uint64(b[8:]) & (1<<48 - 1),
		binary.LittleEndian.Uint64(b), 112}
	if x.exponent() != 0 {
		x.high |= 1 << 48
	}
	return x
}

func (x longDouble) exponent() int { return int(x.signAndExponent & 0x7fff) }
func (x longDouble) zero() bool    { return x.exponent() == 0 && x.high|x.low == 0 }
func (x longDouble) special() bool { return x.exponent() == 0x7fff }

// ordinary says whether x is zero, not finite, or normalised and near the range of float64.
func (x longDouble) ordinary() bool {
	normalised := x.high != 0 || x.low>>63 == 1
	return x.zero() || normalised && (x.special() || max(x.exponent()-longBias, longBias-x.exponent()) < 1500)
}

// longDoubleLayout returns the layout under which all the data are ordinary numbers.
func (r *reader) longDoubleLayout(data []byte, e element) (func([]byte) longDouble, error) {
	isX87, x87Zero, is128 := e.order == binary.LittleEndian, true, e.size == 16
	for b := range slices.Chunk(data, e.size) {
		isX87, x87Zero = isX87 && x87(b).ordinary(), x87Zero && x87(b).zero()
		is128 = is128 && binary128(b).ordinary()
	}
	switch {
	case isX87 && !(x87Zero && is128):
		r.note("80-bit x87 layout")
		return x87, nil
	case is128:
		r.note("IEEE binary128 layout")
		return binary128, nil
	}
	return nil, errors.New("the long doubles are far outside the range of float64, or in an unknown layout; " +
		fromLongDoubles)
}

func (r *reader) readLongDoubles(p payload, e element, count int) (entries, error) {
	var out entries
	data, err := r.readBytes(p, count*e.size)
	if err != nil {
		return out, err
	}
	if e.order == binary.BigEndian {
		for b := range slices.Chunk(data, e.size) {
			slices.Reverse(b)
		}
	}
	layout, err := r.longDoubleLayout(data, e)
	if err != nil {
		return out, err
	}
	for b := range slices.Chunk(data, e.size) {
		x, err := r.fromLongDouble(layout(b))
		if err == nil {
			err = errors.Join(r.reserve(&out, 1, 0), r.ctx.Err())
		}
		if err != nil {
			return out, fmt.Errorf("entry %d: %w", len(out.values)+1, err)
		}
		out.add(x)
	}
	return out, nil
}

func (r *reader) fromLongDouble(x longDouble) (number, error) {
	sign := 1 - 2*int(x.signAndExponent>>15)
	significand := new(big.Int).SetUint64(x.high)
	significand.Lsh(significand, 64).Or(significand, new(big.Int).SetUint64(x.low))
	if x.special() {
		if int(significand.TrailingZeroBits()) == x.fractionBits {
			return number{value: math.Inf(sign)}, nil
		}
		return number{value: math.NaN()}, nil
	}
	f := new(big.Float).SetInt(significand.Mul(significand, big.NewInt(int64(sign))))
	value, accuracy := f.SetMantExp(f, x.exponent()-longBias-x.fractionBits).Float64()
	switch {
	case accuracy == big.Exact:
		return number{value: value}, nil
	case math.IsInf(value, 0):
		return number{}, overflow(f.Text('g', 6))
	case value == 0:
		r.warnUnderflow(f.Text('g', 6))
	}
	if !r.Exact && !r.KeepLong {
		r.warn("long doubles were rounded to float64; --exact-input keeps them")
		return number{value: value}, nil
	}
	exact, _ := f.Rat(nil)
	return number{value, exact}, nil
}
