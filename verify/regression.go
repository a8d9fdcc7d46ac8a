package verify

// What Flow and LeastSquares share.

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/input"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// regressionData checks a real matrix and its targets.
func regressionData(x, y mat.Matrix) (data, targets input.Matrix, err error) {
	if data, err = realMatrix(x); err != nil {
		return data, targets, err
	}
	if targets, err = realMatrix(y); err != nil {
		return data, targets, fmt.Errorf("the targets: %w", err)
	}
	want, _ := data.Dims()
	if rows, cols := targets.Dims(); rows != want {
		err = fmt.Errorf("the targets are %d×%d; they must be columns of %d, a target for each row", rows, cols, want)
	}
	return data, targets, err
}

func unprovedSpectrum() DesignSpectrum {
	return DesignSpectrum{SingularValues: []Enclosure{}, Log10Condition: undefined}
}

// designSpectrum describes the modes, of which so many are above the rounding of the
// input, and warns in h of what is in doubt.
func designSpectrum(m *trajectory.Modes, rcond float64, aboveRounding, digits int, h *Header) DesignSpectrum {
	warn := func(format string, args ...any) { h.Warnings = append(h.Warnings, fmt.Sprintf(format, args...)) }
	rank := m.Rank()
	kept, tied := m.Above(rcond)
	s := DesignSpectrum{
		Rank: &rank, SingularValues: enclosuresOf(m.Sigmas(), digits), Log10Condition: undefined,
		BelowRounding: rank - aboveRounding, Kept: kept,
	}
	if m.Open > 0 {
		s.Rank = nil
		warn("The rank is from %d to %d: the smallest singular values are neither proved zero nor told from zero. "+
			"The enclosures hold either way, but the solution of minimum norm is not known.", rank, rank+m.Open)
	} else if rank > 0 {
		s.Log10Condition = Number(m.Log10Condition())
	}
	if tied {
		warn("Singular value %d is not told from the cut-off. It counts as dropped, as one that is equal to it does.", kept+1)
	}
	if s.BelowRounding > 0 {
		warn("%d of the %d nonzero singular values lie below the rounding of the input. If the entries were rounded "+
			"to float64, the proved answer describes that rounding as much as the data.", s.BelowRounding, rank)
	}
	return s
}

// inputRounding is the relative error of an entry that was rounded to float64.
const inputRounding = 0x1p-53

// countWithin counts the errors that are proved to be within a limit.
func countWithin(limit audit.Range, errors []audit.Range) (count int) {
	for _, x := range errors {
		if x.AtMost(limit) == audit.Yes {
			count++
		}
	}
	return count
}

// risingRemedies lists the trials that each trust more parts than the worst attempt and
// than those before them. trusted returns how many parts an attempt trusts, of how many.
func risingRemedies[A, M any](o *audit.Outcome[A, M], trusted func(*audit.Attempt[A, M]) (int, int)) (remedies []Remedy) {
	if len(o.Trials) == 0 {
		return nil
	}
	enough, _ := trusted(o.Attempts[0])
	for _, a := range o.Attempts[1:] {
		if count, _ := trusted(a); !o.Attempts[0].IsResult() {
			enough = min(enough, count)
		}
	}
	for _, t := range o.Trials {
		if count, of := trusted(t.Attempt); count > enough {
			remedies = append(remedies, remedyOf(t, count, of))
			enough = count
		}
	}
	return remedies
}
