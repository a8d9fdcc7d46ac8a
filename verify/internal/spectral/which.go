package spectral

// Which of the true values a partial result has.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/truedigits/truedigits/precision"
)

// Which is one of the rules, or a list of places in the falling order, counted from 1:
// "3-5,8". "" is Largest.
type Which string

// The rules.
const (
	Largest           Which = "largest"
	Smallest          Which = "smallest"
	Magnitude         Which = "magnitude"
	SmallestMagnitude Which = "smallest-magnitude"
)

var whichRules = []Which{Largest, Smallest, Magnitude, SmallestMagnitude}

func (w Which) isRule() bool { return w == "" || slices.Contains(whichRules, w) }

// list returns the places of a list of so many values, from 0 and rising.
func (w Which) list(count int) ([]int, error) {
	var places []int
	for part := range strings.SplitSeq(string(w), ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil || first > last {
			return nil, fmt.Errorf("which values %.30q: say largest, smallest, magnitude, smallest-magnitude, "+
				"or places such as 3-5,8", w)
		}
		if first < 1 || last > count {
			return nil, fmt.Errorf("which values %.30q: places count from 1, the largest, to %d", w, count)
		}
		for place := first; place <= last; place++ {
			places = append(places, place-1)
		}
	}
	slices.Sort(places)
	return slices.Compact(places), nil
}

func (w Which) check(count int) error {
	if w.isRule() {
		return nil
	}
	_, err := w.list(count)
	return err
}

// ranges spells rising places as from 1, with the given marks within and between ranges.
func ranges(places []int, within, between string) string {
	var parts []string
	for len(places) > 0 {
		run := 1
		for run < len(places) && places[run] == places[0]+run {
			run++
		}
		part := strconv.Itoa(places[0] + 1)
		if run > 1 {
			part += within + strconv.Itoa(places[0]+run)
		}
		parts = append(parts, part)
		places = places[run:]
	}
	return strings.Join(parts, between)
}

func listOf(places []int) Which { return Which(ranges(places, "-", ",")) }

// named is "component 3" or "components 3 to 5, 8".
func named(noun string, places []int) string {
	if len(places) > 1 {
		noun += "s"
	}
	return noun + " " + ranges(places, " to ", ", ")
}

func upTo(count int) []int {
	list := make([]int, count)
	for j := range list {
		list[j] = j
	}
	return list
}

// ranked lists the places of falling values in the order in which a rule takes them.
func (w Which) ranked(values []precision.Ball) []int {
	order := upTo(len(values))
	if w == Magnitude || w == SmallestMagnitude {
		slices.SortStableFunc(order, func(i, j int) int { return values[j].Abs().Mid().Cmp(values[i].Abs().Mid()) })
	}
	if w == Smallest || w == SmallestMagnitude {
		slices.Reverse(order)
	}
	return order
}

// first returns the places of the count values that a rule takes first, rising.
func (w Which) first(values []precision.Ball, count int) []int {
	return slices.Sorted(slices.Values(w.ranked(values)[:count]))
}

// places returns the place among the true values of each given one. Both lists fall.
//
// A choice by magnitude is a count of positive values and one of negative ones. Where ±λ
// tie for the last place, either is right, so the given values have the say.
func (w Which) places(values, given []precision.Ball, epsilon float64) []int {
	if !w.isRule() {
		places, _ := w.list(len(values)) // it was checked
		return places
	}
	count := len(given)
	if w != Magnitude && w != SmallestMagnitude || count == len(values) {
		return w.first(values, count)
	}
	order := w.ranked(values)
	last := values[order[count-1]].Abs()
	wanted := negatives(given)
	var taken, tied []int
	for rank, place := range order {
		switch {
		case within(values[place].Abs(), last, clusterGap(epsilon)):
			tied = append(tied, place)
		case rank < count:
			taken = append(taken, place)
		}
	}
	for _, place := range taken {
		wanted -= negatives(values[place : place+1])
	}
	// Take as many of the tied negative values as are wanted, then the positive ones, then the rest.
	urgency := map[int]int{}
	for _, place := range tied {
		urgency[place] = 1
		if values[place].Sign() < 0 {
			urgency[place] = 2
			if wanted > 0 {
				urgency[place] = 0
			}
			wanted--
		}
	}
	slices.SortStableFunc(tied, func(i, j int) int { return cmp.Compare(urgency[i], urgency[j]) })
	return slices.Sorted(slices.Values(append(taken, tied...)[:count]))
}

func negatives(values []precision.Ball) (count int) {
	for _, v := range values {
		if v.Sign() < 0 {
			count++
		}
	}
	return count
}
