package main

// Values of flags, which refuse what makes no sense as they are parsed.

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/truedigits/truedigits/precision"
)

// parsedValue is a flag that parse turns into a T.
type parsedValue[T any] struct {
	target *T
	parse  func(string) (T, error)
	// shown is the default as the help shows it.
	shown string
	kind  string
}

// listType is the Type of a flag that collects items.
const listType = "list"

func (v parsedValue[T]) Type() string   { return v.kind }
func (v parsedValue[T]) String() string { return v.shown }

func (v parsedValue[T]) Set(text string) error {
	x, err := v.parse(text)
	if err == nil {
		*v.target = x
	}
	return err
}

// valueOf is a flag that stores what parse makes of its text. The target holds the default.
func valueOf[T any](target *T, parse func(string) (T, error)) pflag.Value {
	return parsedValue[T]{target, parse, fmt.Sprint(*target), "value"}
}

// listOf is a flag that takes items between commas, and may be repeated.
func listOf[T any](target *[]T, parse func(string) (T, error)) pflag.Value {
	return parsedValue[[]T]{target: target, kind: listType, parse: func(text string) ([]T, error) {
		list := *target
		for item := range strings.SplitSeq(text, ",") {
			x, err := parse(strings.TrimSpace(item))
			if err != nil && item != text {
				err = fmt.Errorf("at %q, %w", item, err)
			}
			if err != nil {
				return nil, err
			}
			list = append(list, x)
		}
		return list, nil
	}}
}

// oneOf parses one of the choices.
func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		names := make([]string, len(choices))
		for i, choice := range choices {
			if names[i] = string(choice); strings.EqualFold(text, names[i]) {
				return choice, nil
			}
		}
		return "", errors.New(offer(text, names))
	}
}

// countUpTo parses a whole number from 1 to most, which may be written as 1e6.
func countUpTo(most int) func(string) (int, error) {
	return func(text string) (int, error) {
		x, err := precision.ParseExact(text)
		if err != nil || !x.IsInt() || x.Sign() <= 0 || x.Num().Cmp(big.NewInt(int64(most))) > 0 {
			return 0, fmt.Errorf("give a whole number from 1 to %d", most)
		}
		return int(x.Num().Int64()), nil
	}
}

// positiveCount parses a whole number from 1 up.
var positiveCount = countUpTo(1_000_000_000)

// number is a numeric flag that is part of the problem: its float64 value, or with
// --exact-input the exact value of its text. The zero number is a flag not given.
type number struct {
	text    string
	exact   *big.Rat // nil for inf
	nearest float64
}

func (n number) String() string { return n.text }

// value returns the number that the problem has, or nil if it is not given or infinite.
func (n number) value(exactInput bool) *big.Rat {
	if n.exact == nil || exactInput {
		return n.exact
	}
	return new(big.Rat).SetFloat64(n.nearest)
}

// numberRange is the numbers that a flag takes. Each is within the range of float64.
type numberRange struct {
	signs    []int
	infinite bool
	words    string
}

var (
	anyNumber           = numberRange{signs: []int{-1, 0, 1}, words: "a finite number"}
	positiveNumber      = numberRange{signs: []int{1}, words: "a positive finite number"}
	nonNegativeNumber   = numberRange{signs: []int{0, 1}, words: "a finite number that is not negative"}
	errBeyondFloatRange = errors.New("that is beyond the range of float64")
)

// orInfinite also takes "inf".
func (r numberRange) orInfinite() numberRange {
	return numberRange{r.signs, true, strings.Replace(r.words, "finite ", "", 1) + ", or inf"}
}

// parse takes a decimal, a hexadecimal float or a fraction such as 1/13.
func (r numberRange) parse(text string) (number, error) {
	if word := strings.ToLower(strings.TrimPrefix(text, "+")); r.infinite && (word == "inf" || word == "infinity") {
		return number{text: text, nearest: math.Inf(1)}, nil
	}
	exact, err := precision.ParseExact(text)
	if err != nil || !slices.Contains(r.signs, exact.Sign()) {
		return number{}, errors.New("give " + r.words)
	}
	nearest, ok := nearestFloat(exact)
	if !ok {
		return number{}, errBeyondFloatRange
	}
	return number{text, exact, nearest}, nil
}

// parseFloat is parse for a flag that is always a float64.
func (r numberRange) parseFloat(text string) (float64, error) {
	n, err := r.parse(text)
	return n.nearest, err
}

// nearestFloat rounds x, and reports whether that neither overflows nor vanishes.
func nearestFloat(x *big.Rat) (float64, bool) {
	nearest, _ := x.Float64()
	return nearest, !math.IsInf(nearest, 0) && (nearest != 0 || x.Sign() == 0)
}
