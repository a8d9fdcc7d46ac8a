package arrays

// Raising the precision until every entry has its digits.

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/truedigits/truedigits/linalg"
	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
)

// ErrTooCoarse is wrapped by the error of an evaluation that needs more bits to give
// any enclosure. At the cap it means that the answer is not proved.
var ErrTooCoarse = fmt.Errorf("%w", linalg.ErrNotProved)

const (
	// spareBits cover the roundings of an evaluation, so that the first one mostly does.
	spareBits = 24
	// quickDigits is how far a quick proof goes beyond the digits of the results'
	// format: an error a hundredth of ε is still measured to 1%.
	quickDigits = 4
	// The cap is three times the bits that are wanted, and capWork/side² more, within these limits.
	capWork, leastCapRoom, mostCapRoom = 2e7, 256, 8192
)

// Refine evaluates a real reference at rising precision, for a problem on matrices of
// the given side that is expected to lose lostBits.
//
// On each turn the enclosures are true. The next turn adds the bits that the widest
// one lacks, or doubles them if one still holds zero. It ends when none lacks any, or
// at the cap; the entries that then fall short are counted in a warning, unless a whole
// array does.
func Refine[R interface{ Proved() *Set }](ctx context.Context, job *Job, side, lostBits int, evaluate func(bits int) (R, error)) (R, error) {
	digits := job.Working
	if job.Quick {
		digits = 0
		for _, r := range job.Results {
			digits = max(digits, int(max(r.Format.Digits(), job.MinDigits, job.TrustDigits))+1+quickDigits)
		}
	}
	wanted := int(float64(digits) * math.Log2(10))
	most := job.MaxBits
	if most == 0 {
		most = 3*wanted + lostBits + int(min(max(capWork/float64(side)/float64(side), leastCapRoom), mostCapRoom))
	}
	for bits := min(wanted+lostBits+spareBits, most); ; {
		reference, err := evaluate(bits)
		next := 2 * bits
		switch {
		case ctx.Err() != nil:
			return reference, ctx.Err()
		case err != nil && (bits >= most || !errors.Is(err, ErrTooCoarse)):
			return reference, err
		case err == nil:
			set := reference.Proved()
			set.Bits = bits
			if job.Quick {
				set.Digits = digits
			}
			lack := set.shortfall(digits)
			if lack.entries == 0 {
				return reference, nil
			}
			if bits >= most {
				return reference, set.settleFor(lack, digits)
			}
			if !math.IsInf(lack.bits, 1) {
				next = bits + int(lack.bits) + spareBits
			}
		}
		bits = min(next, most)
	}
}

// shortfall is how far some enclosures are from the digits that are wanted.
type shortfall struct {
	// entries counts those that lack digits, and bits is the most that one lacks.
	entries int
	bits    float64
	// useless names an array whose largest entry is not even known to a few digits.
	useless string
}

func (s *Set) shortfall(digits int) shortfall {
	// Printing a ball widens it a little, which the factor 4 leaves room for.
	allowed := audit.TenToMinus(float64(digits)).Low.Scale(-2)
	var lack shortfall
	for _, t := range s.Truths {
		var largest, widest precision.Bound
		rows, cols := t.Dims()
		for k := range rows * cols {
			x := t.Entry(k/cols, k%cols)
			largest, widest = largest.Max(x.MinAbs()), widest.Max(x.Rad())
			if room := x.MinAbs().MulDown(allowed); room.Less(x.Rad()) {
				lack.entries++
				lack.bits = max(lack.bits, x.Rad().Div(room).Log10()*math.Log2(10))
			}
		}
		const fewDigits = -10 // bits
		if widest.IsInf() || !largest.IsZero() && largest.Scale(fewDigits).Less(widest) {
			lack.useless = t.Name
		}
	}
	return lack
}

func (s *Set) settleFor(lack shortfall, digits int) error {
	if lack.useless != "" {
		return fmt.Errorf("%w: the enclosures of %s are still too wide at %d bits, the cap; raise --max-bits",
			linalg.ErrNotProved, lack.useless, s.Bits)
	}
	s.Warnings = append(s.Warnings, fmt.Sprintf("%d entries are zero or too small for the precision cap of %d bits, "+
		"which --max-bits raises: they are bounded, but not proved to %d digits", lack.entries, s.Bits, digits))
	return nil
}
