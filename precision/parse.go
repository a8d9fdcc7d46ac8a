package precision

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

const (
	// maxExactExp limits ParseExact's decimal exponents; the fraction for
	// 1e-100000 already takes 41 kB.
	maxExactExp = 100_000
	// maxBallExp limits ParseBall's decimal exponents to those near the range of a Ball.
	maxBallExp = 640_000_000
)

// A numeral is the number digits·10^exp, or digits·2^exp if it is hexadecimal.
type numeral struct {
	digits *big.Int
	exp    int
	hex    bool
}

// ParseExact returns the exact value of a decimal ("-1.25e-3"), a hexadecimal
// float ("0x1.8p-2") or a fraction of two of those ("1/3"). Surrounding space is
// ignored, and a leading 0 never means octal. It refuses NaN, infinities, and
// exponents beyond ±100000 (four times that for binary exponents).
func ParseExact(s string) (*big.Rat, error) {
	top, bottom, isFraction := strings.Cut(s, "/")
	numerator, problem := scanNumeral(top, maxExactExp)
	if problem != "" {
		return nil, parseError(s, problem)
	}
	value := numerator.rat()
	if !isFraction {
		return value, nil
	}
	denominator, problem := scanNumeral(bottom, maxExactExp)
	if problem != "" {
		return nil, parseError(s, problem)
	}
	if denominator.digits.Sign() == 0 {
		return nil, parseError(s, "divides by zero")
	}
	return value.Quo(value, denominator.rat()), nil
}

// ParseBall returns a ball that contains the interval mid ± rad, as
// [Ball.Decimal] prints it. A binary fraction with rad "0" comes back exact.
func ParseBall(mid, rad string) (Ball, error) {
	center, problem := scanNumeral(mid, maxBallExp)
	if problem != "" {
		return undefined, fmt.Errorf("midpoint %w", parseError(mid, problem))
	}
	if rad == Infinite().String() {
		return center.ball().Widen(Infinite()), nil
	}
	radius, problem := scanNumeral(rad, maxBallExp)
	if problem == "" && radius.digits.Sign() < 0 {
		problem = "is negative"
	}
	if problem != "" {
		return undefined, fmt.Errorf("radius %w", parseError(rad, problem))
	}
	return center.ball().Widen(radius.ball().MaxAbs()), nil
}

func parseError(text, problem string) error {
	const longest = 40
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return fmt.Errorf("%q %s", text, problem)
}

// A notation has digits, a letter before the exponent, and so many steps of the exponent to a digit.
type notation struct {
	alphabet, marker string
	expPerDigit      int64
}

var (
	decimal     = notation{"0123456789", "e", 1}
	hexadecimal = notation{"0123456789abcdef", "p", 4}
)

// scanNumeral reads one number, or says what is wrong with it.
func scanNumeral(s string, expLimit int64) (n numeral, problem string) {
	const malformed = "is not a finite number (write it like -1.25e-3)"
	s = strings.ToLower(strings.TrimSpace(s))
	s, negative := strings.CutPrefix(s, "-")
	if !negative {
		s = strings.TrimPrefix(s, "+")
	}
	s, n.hex = strings.CutPrefix(s, "0x")
	notation := decimal
	if n.hex {
		notation = hexadecimal
	}
	significand, expText, hasExp := strings.Cut(s, notation.marker)
	whole, fraction, _ := strings.Cut(significand, ".")
	digits := whole + fraction
	if digits == "" || strings.Trim(digits, notation.alphabet) != "" {
		return n, malformed
	}
	var exp int64
	if hasExp {
		// Out of range, ParseInt returns the nearest int64, which the limit refuses.
		var err error
		if exp, err = strconv.ParseInt(expText, 10, 64); err != nil && exp == 0 {
			return n, malformed
		}
	}
	if limit := min(expLimit*notation.expPerDigit, maxExp); exp < -limit || exp > limit {
		return n, fmt.Sprintf("has an exponent beyond ±%d", limit)
	}
	n.digits, _ = new(big.Int).SetString(digits, len(notation.alphabet))
	if negative {
		n.digits.Neg(n.digits)
	}
	n.exp = int(exp - notation.expPerDigit*int64(len(fraction)))
	return n, ""
}

func (n numeral) rat() *big.Rat {
	radix := big.NewInt(10)
	if n.hex {
		radix.SetInt64(2)
	}
	power := radix.Exp(radix, big.NewInt(int64(max(n.exp, -n.exp))), nil)
	if n.exp < 0 {
		return new(big.Rat).SetFrac(n.digits, power)
	}
	return new(big.Rat).SetInt(power.Mul(power, n.digits))
}

func (n numeral) ball() Ball {
	if n.hex {
		return FromInt(n.digits, n.exp)
	}
	// Three bits a unit of exponent hold 5^exp, which keeps moderate integers exact.
	const moderateExp = 400
	prec := uint(n.digits.BitLen() + 64 + 3*min(max(n.exp, 0), moderateExp))
	return timesPow10(FromInt(n.digits, 0), n.exp, prec)
}
