package spectral

import (
	"context"
	"iter"

	"github.com/truedigits/truedigits/verify/internal/audit"
)

type guess = audit.Guess[*Answer, *Measurement]

// Guesses lists what may explain a result.
func (r *Reference) Guesses(context.Context, *Job, *Attempt) iter.Seq[guess] {
	return func(func(guess) bool) {}
}
