package verify

import (
	"context"

	"github.com/truedigits/truedigits/verify/internal/audit"
)

// Factors are the true answer of an audit, as arrays under the names that a result
// has. The largest entry of each right vector or eigenvector is positive.
type Factors struct {
	// Arrays are those that [Audits] lists, and any that follow from them.
	Arrays []Array
	// Warnings say which of them are less accurate than was asked.
	Warnings []string
}

// Array is a scalar, vector or matrix of the reference.
type Array struct {
	Name string
	// Shape has no, one or two lengths.
	Shape []int
	// Rounded holds the entries row by row, rounded to the nearest float64.
	Rounded []float64
	// Undecided counts the entries whose enclosure holds a rounding boundary (or
	// zero), so that Rounded is only known to lie in or next to the enclosure.
	Undecided int
	// Entry encloses entry k of Rounded with all its digits.
	Entry func(k int) Enclosure
	// Imag has the imaginary parts of a complex array, or is nil.
	Imag *Array
}

// Factors returns the true answer. It may prove more digits first: after a quick
// audit, or if the rounding of some entry is in doubt. Findings that were read back
// from JSON have none.
func (h *Header) Factors(ctx context.Context) (*Factors, error) {
	if h.kept == nil {
		return nil, errNotKept
	}
	return h.kept.factors(ctx)
}

func factorsOf(ctx context.Context, arrays []audit.Array, digits int) *Factors {
	f := &Factors{}
	for _, a := range arrays {
		f.Arrays = append(f.Arrays, arrayOf(ctx, a, digits))
		if a.Caveat != "" {
			f.Warnings = append(f.Warnings, a.Caveat)
		}
	}
	return f
}

func arrayOf(ctx context.Context, a audit.Array, digits int) Array {
	_, cols := a.Dims()
	array := Array{Name: a.Name, Shape: a.Shape}
	array.Rounded, array.Undecided = a.Round(ctx)
	array.Entry = func(k int) Enclosure { return enclosureOf(a.Entry(k/cols, k%cols), digits) }
	if a.Imag != nil {
		imaginary := audit.Array{Name: a.Name + ".imag", Shape: a.Shape, Entry: a.Imag, Negligible: a.Negligible}
		array.Imag = new(arrayOf(ctx, imaginary, digits))
	}
	return array
}
