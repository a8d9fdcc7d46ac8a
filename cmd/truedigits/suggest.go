package main

import (
	"fmt"
	"strings"
)

// unknownChoice is the error for a word that is none of the choices; what is their kind, as "route".
func unknownChoice(what, word string, choices []string) error {
	return fmt.Errorf("unknown %s %q; %s", what, word, offer(word, choices))
}

// offer suggests the choice that word may be a slip for, or else lists them all.
func offer(word string, choices []string) string {
	if meant := closest(word, choices); meant != "" {
		return "did you mean " + meant + "?"
	}
	return "choose " + joinWords(choices, "or")
}

// joinWords gives "a, b or c".
func joinWords(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// closest returns the choice that is a few slips away from word, or that word begins or ends, or "".
func closest(word string, choices []string) string {
	word = strings.ToLower(word)
	best, fewest := "", min(len(word)/3, 3)+1
	for _, choice := range choices {
		if n := slips(word, strings.ToLower(choice)); n < fewest {
			best, fewest = choice, n
		}
	}
	for _, choice := range choices {
		partOfChoice := strings.HasPrefix(choice, word) || strings.HasSuffix(choice, "-"+word)
		if best == "" && len(word) >= 3 && (partOfChoice || len(choice) >= 3 && strings.HasPrefix(word, choice)) {
			best = choice
		}
	}
	return best
}

// slips counts the letters to insert, delete, change or swap with a neighbour to turn a into b.
func slips(a, b string) int {
	var beforeLast, last []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = last[j-1]
			default:
				row[j] = 1 + min(last[j], row[j-1], last[j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					row[j] = min(row[j], 1+beforeLast[j-2])
				}
			}
		}
		beforeLast, last = last, row
	}
	return last[len(b)]
}
