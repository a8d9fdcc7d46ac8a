package lstsq

// What may win back lost digits.

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/truedigits/truedigits/verify/internal/audit"
	"github.com/truedigits/truedigits/verify/internal/machine"
	"github.com/truedigits/truedigits/verify/internal/trajectory"
)

// Changes lists what may do better than an attempt: first what mends a result's known loss.
func (r *Reference) Changes(ctx context.Context, _ *job, patient *Attempt) iter.Seq[change] {
	f := patient.Format.Working()
	var (
		byQR     = change{Advice: "use QR", Flags: "--routes qr", Route: routeQR}
		wholeSVD = change{Advice: "use the whole SVD", Flags: "--routes svd --rcond 0", Run: r.run(solveBySVD, noCutoff)}
		cutSVD   = change{
			Advice: "cut the SVD at rounding level", Flags: r.cutFlags(routeSVD, f), Run: r.run(solveBySVD, r.roundCutoff),
		}
		scaled = change{
			Advice: "scale the columns alike", Flags: r.cutFlags(routeSVDScaled, f), Run: r.run(solveScaled, r.roundCutoff),
		}
	)
	changes := []change{byQR, wholeSVD, cutSVD, scaled}
	if v := patient.Verdict; v != nil && v.Kind == audit.Wrong && patient.Measurement != nil && patient.Measurement.coefStable {
		return slices.Values([]change{}) // no solver mends a wrong formula for the statistics
	}
	if v := patient.Verdict; v != nil && r.Modes != nil {
		cutSVD.Advice += fmt.Sprintf(" (rcond=%g)", r.roundCutoff(f))
		changes = r.mends(ctx, patient)
		// Between stable algorithms only luck decides, unless the scales or the rank do.
		if v.Kind != audit.Limited {
			changes = append(changes, byQR)
		}
		if v.Kind != audit.Limited || r.rank() < len(r.active) {
			changes = append(changes, cutSVD)
		}
		if v.Kind != audit.Limited || r.isBadlyScaled(patient.Measurement) {
			changes = append(changes, scaled)
		}
	}
	if f == machine.Float32 {
		changes = append(changes,
			change{Advice: "work in float64", Flags: "--routes qr --precision float64", Route: routeQR, Format: machine.Float64},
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

func (r *Reference) isBadlyScaled(m *Measurement) bool {
	if m.fits == nil {
		return false
	}
	_, ratio := m.fits[0].longest()
	return ratio >= badScaling
}

// mends lists the library settings that undo a result's known loss.
func (r *Reference) mends(ctx context.Context, patient *Attempt) []change {
	f := patient.Format.Working()
	switch cause := patient.Verdict.Cause; {
	case cause == audit.Cutoff && patient.Measurement.fits == nil:
		return []change{{Advice: "keep every column (tol=0 in lm)", Flags: "--routes qr", Route: routeQR}}
	case cause == audit.Cutoff:
		return r.uncut(r.findCut(ctx, patient), f)
	case cause == audit.Precision:
		return []change{{
			Advice: "keep the data and the fit in " + string(f), Flags: r.cutFlags(routeSVDScaled, f),
			Run: r.run(solveScaled, r.roundCutoff),
		}}
	case r.HasRidge() && cause != "":
		return []change{{
			Advice: `use the SVD (solver="svd" in Ridge)`, Flags: "--routes svd", Route: routeSVD,
			Settings: map[string]any{"solver": "svd"},
		}}
	case cause != "" && r.rank() == len(r.active):
		return []change{{Advice: "solve by QR (scipy.linalg.qr and solve_triangular)", Flags: "--routes qr", Route: routeQR}}
	}
	return nil
}

// uncut lists the ways around a cut-off, which may be nil.
func (r *Reference) uncut(c *cut, f machine.Format) (changes []change) {
	if c == nil {
		return nil
	}
	scale := ""
	if c.column != "" {
		scale = fmt.Sprintf("scale the column %q", c.column)
	}
	if c.library == scikitLearn {
		// LAPACK takes 0 for its own rounding unit. A true zero needs more to be cut off.
		tol, rcond := 0.0, func(f machine.Format) float64 { return f.Epsilon() / 2 }
		if r.rank() < len(r.active) {
			tol, rcond = r.roundCutoff(f), r.roundCutoff
		}
		set := change{
			Advice: fmt.Sprintf("set tol=%g", tol), Settings: map[string]any{"tol": tol},
			Run: r.with(func(m *Model) { m.InterceptNorm = Outside }).run(solveBySVD, rcond),
		}
		if scale != "" {
			set.Advice = scale + ", or " + set.Advice
		}
		changes = append(changes, set)
	}
	if scale != "" {
		changes = append(changes, change{
			Advice: scale, Flags: r.cutFlags(routeSVDScaled, f), Run: r.run(solveScaled, r.roundCutoff),
		})
	}
	smallest := r.Modes.Lambdas[r.Modes.Rank()-1].MinAbs().Div(r.Modes.Lambdas[0].MaxAbs()).Sqrt().Float64()
	if rcond := trajectory.PowerOfTenAbove(smallest / 100); rcond > 0 {
		changes = append(changes, change{
			Advice: fmt.Sprintf("cut off less (rcond=%g)", rcond), Flags: fmt.Sprintf("--routes svd --rcond %g", rcond),
			Run: r.run(solveBySVD, func(machine.Format) float64 { return rcond }),
		})
	}
	return changes
}

func noCutoff(machine.Format) float64 { return 0 }

// roundCutoff is the usual cut-off, as a user would type it.
func (d *design) roundCutoff(f machine.Format) float64 {
	return min(trajectory.PowerOfTenAbove(f.UsualCutoff(d.rows(), len(d.names))), 0.1)
}

func (d *design) cutFlags(route string, f machine.Format) string {
	return fmt.Sprintf("--routes %s --rcond %g", route, d.roundCutoff(f))
}
