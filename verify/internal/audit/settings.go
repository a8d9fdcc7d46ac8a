package audit

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/truedigits/truedigits/verify/internal/machine"
)

const (
	// DefaultDigits is also the least that a full reference works to, because errors
	// near ε can only be measured against many more digits than float64 has.
	DefaultDigits = 30
	// MaxDigits is the most that can be asked for.
	MaxDigits = 100_000

	defaultTrustDigits = 3
	// guardDigits is how far a reference works beyond the errors that it must tell
	// from a limit.
	guardDigits = 5
	// maxLimitDigits is the most digits that a limit can make a reference work to.
	maxLimitDigits = 1000
)

// Settings are the options that all audits share; see verify.Options.
type Settings struct {
	Digits, MaxBits int
	// Format is the one that the routes work in.
	Format machine.Format
	// Routes is nil for the usual ones.
	Routes                                   []string
	TrustDigits, MinDigits, MaxBackwardError float64
	Quick, Strict                            bool
	Progress                                 func(stage string, done float64)

	// Working is the accuracy to prove the reference to. It is at least Digits.
	Working int
}

// Checked returns s with its defaults filled in, or says what is wrong with it.
func (s Settings) Checked() (Settings, error) {
	s.Digits = cmp.Or(s.Digits, DefaultDigits)
	s.TrustDigits = cmp.Or(s.TrustDigits, defaultTrustDigits)
	s.Format = cmp.Or(s.Format, machine.Float64)
	if s.Progress == nil {
		s.Progress = func(string, float64) {}
	}
	usable := func(x float64) bool { return x >= 0 && machine.IsFinite(x) }
	switch {
	case s.Digits < 1 || s.Digits > MaxDigits:
		return s, fmt.Errorf("digits must be from 1 to %d, not %d", MaxDigits, s.Digits)
	case s.MaxBits < 0:
		return s, fmt.Errorf("the precision cap must be a positive number of bits, not %d", s.MaxBits)
	case s.Format != machine.Float64 && s.Format != machine.Float32:
		return s, fmt.Errorf("the routes work in float64 or float32, not %q", s.Format)
	case !usable(s.TrustDigits) || !usable(s.MinDigits) || !usable(s.MaxBackwardError):
		return s, errors.New("the digits to trust and the limits of the gates must be positive and finite")
	}
	s.Working = max(s.Working, s.Digits, DefaultDigits, digitsToTell(max(s.MinDigits, s.TrustDigits)))
	return s, nil
}

// digitsToTell is the accuracy at which errors of 10^−digits can be measured.
func digitsToTell(digits float64) int {
	return int(math.Ceil(min(digits, maxLimitDigits))) + guardDigits
}

// Aside returns the settings of a second proof that only serves to explain the
// first: it has no gates, runs no routes, and tells no progress.
func (s Settings) Aside() Settings {
	return Settings{
		Digits: DefaultDigits, Working: DefaultDigits, MaxBits: s.MaxBits, Format: s.Format, Routes: []string{},
		TrustDigits: s.TrustDigits, Quick: s.Quick, Progress: func(string, float64) {},
	}
}

// within returns settings whose progress from 0 to 1 is told as from start to end.
func (s Settings) within(start, end float64) Settings {
	tell := s.Progress
	s.Progress = func(stage string, done float64) { tell(stage, start+(end-start)*done) }
	return s
}
