package number

import (
	"github.com/truedigits/truedigits/verify"
)

// Enclosure is the leading digits of a verify.Enclosure.
type Enclosure struct{ Mid, rad decimal }

// Leading reads e, unless it is absent.
func Leading(e verify.Enclosure) (_ Enclosure, ok bool) {
	mid, hasMid := ParseDecimal(e.Mid)
	rad, hasRad := ParseDecimal(e.Rad)
	return Enclosure{mid, rad}, hasMid && hasRad
}

// Zero reports whether e is proved to be zero.
func (e Enclosure) Zero() bool { return e.Mid.Mantissa == 0 && e.rad.Mantissa == 0 }

// AroundZero reports whether e may be zero without being proved so.
func (e Enclosure) AroundZero() bool { return !e.Zero() && e.rad.Log10() >= e.Mid.Log10() }

// Truth prints up to digits digits of e, and none that it does not justify.
func Truth(ball verify.Enclosure, digits int) string {
	e, ok := Leading(ball)
	switch {
	case !ok:
		return Absent
	case e.Zero():
		return "0"
	case e.AroundZero():
		return "0 ± " + upperSum(e.Mid, e.rad).text(2)
	}
	justified := e.Mid.Log10() - e.rad.Log10()
	if justified < 2 {
		return "≈" + e.Mid.text(1)
	}
	return e.Mid.text(int(min(float64(digits), justified-1)))
}
