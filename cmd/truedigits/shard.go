package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/sumsfile"
)

// shardFlag is --shard I/N. Its count is 0 if that was not given.
type shardFlag struct{ index, count int }

func (s *shardFlag) parse(text string) (bool, error) {
	first, second, _ := strings.Cut(text, "/")
	index, badIndex := strconv.Atoi(first)
	count, badCount := strconv.Atoi(second)
	if badIndex != nil || badCount != nil || index < 0 || index >= count || count > sumsfile.MostShards {
		return false, errors.New("give I/N with I from 0 to N−1, as in 0/4")
	}
	s.index, s.count = index, count
	return true, nil
}

// takes reports whether item k is this shard's.
func (s shardFlag) takes(k int) bool { return k%s.count == s.index }
