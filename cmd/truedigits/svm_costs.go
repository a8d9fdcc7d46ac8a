package main

// The values of the flags that bound α.

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// classWeights is the value of --class-weight.
type classWeights struct {
	balanced bool
	named    map[string]number
}

func (classWeights) String() string { return "" }

func parseClassWeights(text string) (classWeights, error) {
	if text == "balanced" || text == "none" {
		return classWeights{balanced: text == "balanced"}, nil
	}
	w := classWeights{named: map[string]number{}}
	// A class may have commas and equals signs in its name; a weight has neither.
	for rest := text; rest != ""; {
		item := classWeightItem.FindStringSubmatch(rest)
		if item == nil {
			return w, errors.New("want CLASS=WEIGHT between commas, balanced or none")
		}
		class := strings.TrimSpace(item[1])
		if _, twice := w.named[class]; twice {
			return w, fmt.Errorf("the class %q is named twice", class)
		}
		weight, err := positiveNumber.parse(strings.TrimSpace(item[2]))
		if err != nil {
			return w, fmt.Errorf("for the class %q, %w", class, err)
		}
		w.named[class] = weight
		rest = rest[len(item[0]):]
	}
	return w, nil
}

var classWeightItem = regexp.MustCompile(`^(.+?)=([^,=]+)(,|$)`)

func parseCosts(text string) (costs []number, err error) {
	err = listOf(&costs, positiveNumber.parse).Set(text)
	return costs, err
}
