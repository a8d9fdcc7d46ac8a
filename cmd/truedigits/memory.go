package main

import (
	"context"
	"strconv"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/memory"
)

// watchMemory ends the call if it outgrows --max-memory, or is about to use up the free memory.
func watchMemory(ctx context.Context, c *call, limit memory.Limit) {
	if err := limit.Watch(ctx, c.command.name); err != nil {
		c.abort <- err
	}
}

// memoryLimit returns --max-memory. Without it, or for a command that has none, that is the free memory.
func (f *flagSet) memoryLimit() memory.Limit {
	flag := f.merged().Lookup("max-memory")
	if flag == nil {
		return 0
	}
	gigabytes, _ := strconv.ParseFloat(flag.Value.String(), 64)
	return memory.Limit(gigabytes)
}
