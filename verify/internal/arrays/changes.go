package arrays

// The remedies that every such audit has.

import (
	"context"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

// LastResorts lists what is left when no route in the attempt's own precision will do:
// the named route in float64, and the reference itself.
func (s *Set) LastResorts(patient *Attempt, route string) []Change {
	var changes []Change
	if patient.Format.Working() == machine.Float32 {
		changes = append(changes, Change{
			Advice: "work in float64", Flags: "--precision float64 --routes " + route,
			Route: route, Format: machine.Float64, Slow: true,
		})
	}
	return append(changes, Change{
		Advice: "use the proved answer, which --save-reference writes", Flags: "--save-reference true.npz",
		Format: machine.Float64, Slow: true,
		Run: func(context.Context, machine.Format) (Answer, error) { return s.Rounded() },
	})
}
