package arrays

// The error of one entry: in float64 with bounded rounding where that is safe, and
// in ball arithmetic elsewhere.

import (
	"math"

	"github.com/truedigits/truedigits/precision"
	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
)

// slack covers, many times over, the relative rounding error of the few float64
// operations between a doubled number and a bound.
const slack = 0x1p-45

func above(x, radius float64) float64 { return (x*(1+slack) + radius) * (1 + slack) }
func below(x, radius float64) float64 { return max(x*(1-slack)-radius, 0) * (1 - slack) }

// approxSize returns the modulus of entry k, up to slack and the radius.
func (t *Truth) approxSize(k int) (size, radius float64) {
	if t.Imag == nil {
		return math.Abs(t.real.high[k]), t.real.radius[k]
	}
	return math.Hypot(t.real.high[k], t.imag.high[k]), t.real.radius[k] + t.imag.radius[k]
}

// EntryError is how far one entry of an answer is from the truth.
type EntryError struct {
	// Distance is absolute. Relative follows [audit.RelativeError].
	Distance, Relative audit.Range
}

// ErrorOf measures entry (i, j) of a finite answer that has the truth's shape.
func (t *Truth) ErrorOf(answer input.Matrix, i, j int) EntryError {
	t.prepare()
	if e, ok := t.fastError(answer, i, j); ok {
		return e
	}
	value := precision.FromFloat64(answer.At(i, j))
	if answer.IsRounded() {
		entry := answer.Entry(i, j)
		value = precision.FromRat(entry, uint(entry.Num().BitLen()+entry.Denom().BitLen()+2*audit.ErrorBits))
	}
	distance := audit.RangeOf(value.Sub(t.Entry(i, j), audit.ErrorBits))
	if t.Imag != nil || answer.Imag != nil {
		difference := precision.FromFloat64(imagOf(answer, i, j))
		if t.Imag != nil {
			difference = difference.Sub(t.Imag(i, j), audit.ErrorBits)
		}
		distance = modulus(distance, audit.RangeOf(difference))
	}
	return EntryError{distance, audit.Relative(distance, t.size(i, j), t.largest)}
}

func imagOf(answer input.Matrix, i, j int) float64 {
	if answer.Imag == nil {
		return 0
	}
	return answer.Imag.At(i, j)
}

// fastError fails where the doubled truth is out of range or too wide for the error.
//
// Either value − high is exact, by Sterbenz's lemma, or it is above |high|/2 and so
// far above |low|. In both cases (value − high) − low has a relative error of a few ε.
func (t *Truth) fastError(answer input.Matrix, i, j int) (e EntryError, ok bool) {
	_, cols := answer.Dims()
	k := i*cols + j
	size, radius := t.approxSize(k)
	imag := imagOf(answer, i, j)
	if t.Imag != nil {
		imag = (imag - t.imag.high[k]) - t.imag.low[k]
	}
	distance := math.Abs((answer.At(i, j) - t.real.high[k]) - t.real.low[k])
	if imag != 0 {
		distance = math.Hypot(distance, imag)
	}
	switch {
	case answer.IsRounded():
		return e, false
	case distance == 0 && radius == 0:
		return e, true
	case !isSafe(distance) || !(radius < 0x1p-20*min(distance, size)):
		return e, false
	}
	least, most := below(distance, radius), above(distance, radius)
	e.Distance = audit.Range{Low: precision.BoundOf(least), High: precision.BoundOf(most)}
	e.Relative = audit.Range{
		Low:  precision.BoundOf(least / above(size, radius) * (1 - slack)),
		High: precision.BoundOf(most / below(size, radius) * (1 + slack)),
	}
	return e, true
}
