package main

import (
	"context"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
)

// watchMemory ends the call if it outgrows --max-memory, or is about to use up the free memory.
func watchMemory(ctx context.Context, c *call, limits matfile.Limits) {
	if err := limits.Memory.Watch(ctx, c.command.name); err != nil {
		c.abort <- err
	}
}
