// Package certify writes certificates: the input, a witness, and the claims of a
// proved reference. docs/certificate.md defines the format.
//
// Nothing here has to be trusted, since verify/check recomputes all that a claim
// rests on. The two share no code. The task here is to claim only what the
// checker's theorems will give, and to say what is left out.
package certify

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/truedigits/truedigits/linalg/parallel"
	"github.com/truedigits/truedigits/verify/internal/exact"
)

const (
	firstLine = "truedigits certificate 1"
	// maxShift is the most zero bits that the "p" of an integer may stand for.
	maxShift = 9999
	// batchEntries is about how many numbers are spelled out before they are written.
	batchEntries = 1 << 16
)

// File is a certificate that is ready to be written.
type File struct {
	// Uncertified says, in a clause each, what the audit proved and the file does not.
	Uncertified []string

	problem  string
	settings []string
	inputs   []record
	rest     []record
}

// A record is a header and the lines under it, which may be spelled in any order.
type record struct {
	header string
	lines  int
	width  int // about how many numbers a line has
	spell  func(text []byte, line int) []byte
}

// Nothing returns a certificate that claims nothing, and says why.
func Nothing(format string, args ...any) *File {
	f := &File{problem: "none"}
	f.LeaveOut("everything, since "+format, args...)
	return f
}

// ClaimsNothing reports whether f came from [Nothing].
func (f *File) ClaimsNothing() bool { return f.problem == "none" }

// LeaveOut says that something is not certified.
func (f *File) LeaveOut(format string, args ...any) {
	f.Uncertified = append(f.Uncertified, fmt.Sprintf(format, args...))
}

func (f *File) set(name string, value any) {
	if x, ok := value.(*big.Rat); ok {
		value = x.RatString()
	}
	f.settings = append(f.settings, fmt.Sprint("set ", name, " ", value))
}

func (f *File) input(name string, m exact.Matrix) {
	f.inputs = append(f.inputs, matrixRecord("input "+name, m))
}

func (f *File) witness(name string, m exact.Matrix) {
	f.rest = append(f.rest, matrixRecord("witness "+name, m))
}

func (f *File) claim(name string, lines ...string) {
	f.rest = append(f.rest, record{
		header: fmt.Sprint("claim ", name, " ", len(lines)),
		lines:  len(lines),
		width:  1,
		spell:  func(text []byte, line int) []byte { return append(text, lines[line]...) },
	})
}

func matrixRecord(name string, m exact.Matrix) record {
	rows, cols := m.Numerators.Dims()
	entry, exp := m.Numerators.Integers()
	denominator := appendInteger(nil, new(big.Int).Set(m.Denominator), max(-exp, 0))
	return record{
		header: fmt.Sprintf("%s %d %d %s", name, rows, cols, denominator),
		lines:  rows,
		width:  cols,
		spell: func(text []byte, i int) []byte {
			var z big.Int
			for j := range cols {
				text = append(appendInteger(text, entry(&z, i, j), max(exp, 0)), ' ')
			}
			return text[:len(text)-1]
		},
	}
}

// appendInteger spells z·2^shift, with as many of its zero bits under "p" as can be. It changes z.
func appendInteger(text []byte, z *big.Int, shift int) []byte {
	if z.Sign() == 0 {
		return append(text, '0')
	}
	zeros := min(int(z.TrailingZeroBits()), maxShift-shift)
	if zeros > 0 {
		z.Rsh(z, uint(zeros))
	} else if zeros < 0 {
		z.Lsh(z, uint(-zeros))
	}
	text = appendHex(text, z)
	if shift+zeros == 0 {
		return text
	}
	return strconv.AppendInt(append(text, 'p'), int64(shift+zeros), 10)
}

// appendHex is z.Append(text, 16) for a z that is not zero, several times faster.
func appendHex(text []byte, z *big.Int) []byte {
	if z.Sign() < 0 {
		text = append(text, '-')
	}
	words, length := z.Bits(), (z.BitLen()+3)/4
	text = slices.Grow(text, length)[:len(text)+length]
	digits := text[len(text)-length:]
	for k := range digits {
		place := uint(length - 1 - k)
		digits[k] = "0123456789abcdef"[words[place/16]>>(place%16*4)&15]
	}
	return text
}

// Write writes the certificate, with the notes as lines of free text.
func (f *File) Write(ctx context.Context, w io.Writer, notes ...string) error {
	out := bufio.NewWriterSize(w, 1<<16) // keeps the first error for Flush
	fmt.Fprintln(out, firstLine)
	for _, note := range notes {
		fmt.Fprintln(out, "note", oneLine(note))
	}
	for _, sentence := range f.Uncertified {
		fmt.Fprintln(out, "uncertified", oneLine(sentence))
	}
	fmt.Fprintln(out, "set problem", f.problem)
	for _, setting := range f.settings {
		fmt.Fprintln(out, setting)
	}
	hash := sha256.New()
	for _, r := range f.inputs {
		if err := r.write(ctx, io.MultiWriter(out, hash)); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "sha256 %x\n", hash.Sum(nil))
	for _, r := range f.rest {
		if err := r.write(ctx, out); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "end")
	return out.Flush()
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// write spells a batch of lines on all cores, writes it, and goes on.
func (r record) write(ctx context.Context, w io.Writer) error {
	if _, err := fmt.Fprintln(w, r.header); err != nil {
		return err
	}
	const nanosecondsEach = 100
	batch := make([][]byte, min(r.lines, batchEntries/r.width+1))
	for first := 0; first < r.lines && ctx.Err() == nil; first += len(batch) {
		lines := batch[:min(len(batch), r.lines-first)]
		parallel.Each(len(lines), nanosecondsEach*r.width, func(i int) {
			lines[i] = append(r.spell(lines[i][:0], first+i), '\n')
		})
		for _, line := range lines {
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
