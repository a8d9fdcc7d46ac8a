package lstsq

// What may win back lost digits.

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// Guesses lists what may explain a result.
func (r *Reference) Guesses(context.Context, *job, *Attempt) iter.Seq[guess] { return slices.Values([]guess{}) }

// Changes lists what may do better than an attempt.
func (r *Reference) Changes(_ context.Context, _ *job, patient *Attempt) iter.Seq[change] {
	f := patient.Format.Working()
	changes := []change{
		{Advice: "use QR", Flags: "--routes qr", Route: routeQR},
		{Advice: "use the whole SVD", Flags: "--routes svd --rcond 0", Run: r.run(solveBySVD, noCutoff)},
		{Advice: "cut the SVD at rounding level", Flags: r.cutFlags(routeSVD, f), Run: r.run(solveBySVD, r.roundCutoff)},
		{Advice: "scale the columns alike", Flags: r.cutFlags(routeSVDScaled, f), Run: r.run(solveScaled, r.roundCutoff)},
	}
	if f == machine.Float32 {
		changes = append(changes,
			change{Advice: "use QR in float64", Flags: "--routes qr --precision float64", Route: routeQR, Format: machine.Float64},
			change{
				Advice: "use the SVD in float64", Flags: r.cutFlags(routeSVD, machine.Float64) + " --precision float64",
				Run: r.run(solveBySVD, r.roundCutoff), Format: machine.Float64,
			},
		)
	}
	for k := range changes {
		changes[k].Slow = true
	}
	return slices.Values(changes)
}

func noCutoff(machine.Format) float64 { return 0 }

// roundCutoff is the usual cut-off, as a user would type it.
func (d *design) roundCutoff(f machine.Format) float64 {
	return min(trajectory.PowerOfTenAbove(f.UsualCutoff(d.rows(), len(d.names))), 0.1)
}

func (d *design) cutFlags(route string, f machine.Format) string {
	return fmt.Sprintf("--routes %s --rcond %g", route, d.roundCutoff(f))
}
